import { progressBarId, type Report, type Status } from "./report.ts"

const maxRecords = 256

/** The states, most urgent to a person first. So a part's old result does not hide that work goes on. */
const urgency: ReadonlyArray<Status["state"]> = ["blocked", "working", "error", "done", "idle"]

/** Status records as JSON. */
export interface SavedRecords {
  readonly records: ReadonlyArray<readonly [id: string, Status]>
  readonly areLeftOver: boolean
}

/** A program's status records: one for itself, and one for each part of its work that it names. */
export class StatusRecords {
  /** In the order of their last reports. */
  readonly #records: Map<string, Status>
  /** All records are the results of a program that has ended. */
  #areLeftOver: boolean

  constructor(saved?: SavedRecords) {
    this.#records = new Map(saved?.records)
    this.#areLeftOver = saved?.areLeftOver ?? false
  }

  save(): SavedRecords {
    return { records: [...this.#records], areLeftOver: this.#areLeftOver }
  }

  apply(report: Report): void {
    if (report.type === "prompt") return this.endProgram()
    const { id } = report
    if (report.type === "clear") return this.#drop((_, key) => id === "" || key === id || key.startsWith(`${id}/`))
    if (id === progressBarId) this.dropLeftOvers()
    this.#areLeftOver = false
    this.#records.delete(id)
    this.#records.set(id, report.status)
    if (this.#records.size > maxRecords) this.#records.delete(this.#records.keys().next().value!)
  }

  /** The program has ended. Only its results outlast it, and a part that is done does not stand for unfinished work. */
  endProgram(): void {
    const isFinished = this.summary()?.state === "done"
    this.#drop(({ state }) => state !== "error" && !(state === "done" && isFinished))
    this.#areLeftOver = true
  }

  /** Drops the results of a program that has ended. Call this when another program begins. */
  dropLeftOvers(): void {
    if (this.#areLeftOver) this.#records.clear()
  }

  /**
   * The overall status. The program's own (root) record wins, unless one of its parts is blocked. Without a root
   * record, the most urgent part wins, and among equals the latest. A progress bar is used only if there is nothing
   * else.
   */
  summary(): Status | undefined {
    let part: Status | undefined
    for (const [id, status] of this.#records) {
      if (id === "" || id === progressBarId) continue
      if (!part || urgency.indexOf(status.state) <= urgency.indexOf(part.state)) part = status
    }
    const root = this.#records.get("")
    const whole = part?.state === "blocked" && root?.state !== "blocked" ? part : (root ?? part)
    return whole ?? this.#records.get(progressBarId)
  }

  isOnlyProgressBar(): boolean {
    return this.#records.size === 1 && this.#records.has(progressBarId)
  }

  #drop(goes: (status: Status, id: string) => boolean): void {
    for (const [id, status] of this.#records) if (goes(status, id)) this.#records.delete(id)
  }
}
