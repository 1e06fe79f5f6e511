// What `resume` needs of a shell: whether its end was the user's wish, and the folder that it was in.
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { readlinkSync } from "node:fs"
import { kernelFile, readOrEmpty } from "../../process/platform.ts"
import { parseStat } from "../../process/proc.ts"
import { isInteractiveShell } from "../../process/shell.ts"
import type { SessionRecord } from "../../store/record.ts"
import type { SessionFiles } from "../../store/session-files.ts"
import type { RunEnd } from "./phase.ts"

/** At a logout or a shutdown, programs may get their signal this much sooner than the daemon gets its own. */
export const shutdownSpreadMs = 5000

/** A shell that ends this soon after a line was typed, with no prompt in between, was told to exit. */
const exitCommandMs = 1000

/** The codes of a shell that has caught SIGHUP or SIGTERM and passed it on. */
const signalledCodes: ReadonlyArray<number | null> = [129, 143]

/** Whether a session is an interactive shell that neither a supervisor nor a client's scope owns. */
export const isPlainShell = ({ info, owned }: Pick<SessionRecord, "info" | "owned">): boolean =>
  info.state === null && info.stack === null && !owned && isInteractiveShell([info.command, ...info.args])

/**
 * Whether a shell may have been ended from outside. The status alone does not tell, since zsh and fish answer SIGHUP
 * with an ordinary exit. `unansweredMs` is the age of the last input, if no prompt has followed it.
 */
export const mayHaveBeenHungUp = ({ by, status }: RunEnd, unansweredMs: number): boolean =>
  by === "program" &&
  (status.signal !== null || signalledCodes.includes(status.exitCode) || unansweredMs > exitCommandMs)

/**
 * The folder of the shell that a person is working in, if that is a shell inside the session's own, whose id is `pid`.
 * It is the nearest interactive shell at or above the program in the foreground. This needs /proc.
 */
export const innerShellFolder = (pid: number): string | undefined => {
  const statOf = (id: number) => parseStat(kernelFile(`/proc/${id}/stat`))
  const [parent, foregroundGroup] = [4, 8]
  for (let each = statOf(pid).field(foregroundGroup); each > 1 && each !== pid; each = statOf(each).field(parent)) {
    const argv = kernelFile(`/proc/${each}/cmdline`).split("\0").slice(0, -1)
    if (isInteractiveShell(argv)) return readOrEmpty(() => readlinkSync(`/proc/${each}/cwd`)) || undefined
  }
  return undefined
}

/** `shell.json`. Only 0.2.0 wrote `isCut`, for a shell that the daemon's stop had ended. */
const ShellFile = Schema.fromJsonString(
  Schema.Struct({
    version: Schema.Literal(1),
    run: Schema.Int,
    folder: Schema.String,
    isCut: Schema.optionalKey(Schema.Boolean),
  }),
)

/** What was last saved of this run of a shell. */
export const readShellFile = (files: SessionFiles | undefined, run: number) => {
  const found = Option.getOrUndefined(Schema.decodeOption(ShellFile)(`${files?.readExtra("shell.json") ?? ""}`))
  return found?.run === run ? found : undefined
}

/** Gives a function that saves a run's folder whenever it has changed. */
export const makeFolderSaver = (files: SessionFiles | undefined) => {
  let saved: string | undefined
  return (run: number, folder: string): void => {
    const text = JSON.stringify({ version: 1, run, folder })
    if (text !== saved) files?.saveExtra("shell.json", text)
    saved = text
  }
}
