// The named transitions that are the only way to change a session. The actor alone holds them; all others get the `view`.
// The transitions of a run are in run-transitions.ts, and the data that they all change is in state-core.ts.
import * as Effect from "effect/Effect"
import { SessionNotFound } from "../../domain/errors.ts"
import { isOver } from "../../domain/info.ts"
import type { Launch } from "../../domain/program.ts"
import type { UpdateRequest } from "../../domain/requests.ts"
import type { Terminal } from "../../pty/host.ts"
import { withoutUndefined } from "../../runtime/without-undefined.ts"
import type { SessionFiles } from "../../store/session-files.ts"
import { printable } from "../../text/printable.ts"
import { requestOf } from "./attention.ts"
import type { Handover } from "./handover.ts"
import type { Input } from "./messages.ts"
import { makeRunTransitions } from "./run-transitions.ts"
import { isSameSize, type SizeEvent, type Sizing, stepSize } from "./size.ts"
import { makeStateCore, type StateOptions } from "./state-core.ts"

/** Before a resize, the output that was printed for the old size is drawn for at most this long. */
const beforeResizeMs = 100

/** Makes a session's state. `onRoom` is called when output that was held back can be taken again. */
export const makeState = Effect.fnUntraced(function* (
  options: StateOptions,
  files: SessionFiles | undefined,
  onRoom: () => void,
) {
  const core = yield* makeStateCore(options, files, onRoom)
  const { data, handover, recorder, attention, typing, change, save, takeOutputIfRoom } = core

  /** The messages of the waits that ask a person to act. */
  const requests: Array<string> = []

  return {
    ...makeRunTransitions(core),

    view: core.view,
    record: core.record,
    title: recorder.title,
    launch: (): Launch => data.launch,
    sizing: (): Sizing => data.sizing,
    terminal: (): Terminal | undefined => data.running?.terminal,
    handover: handover as Pick<Handover, "stop" | "sentInputs" | "noteSentInputs">,

    /** Runs the checks of all who wait. The actor calls this at the end of each turn, when no change is half made. */
    endTurn: core.waiters.checkAll,
    takeOutput: core.takeOutput,
    takeOutputIfRoom,
    checkpoint: recorder.checkpoint,

    typed: (input: Input): void => typing.type(input, data.running?.terminal),

    /** Notes a stop with the keeper, so that the next daemon finishes it if this daemon cannot. */
    stopAsked: handover.noteStop,

    /** Ends the wait of `hold: true` for a first lossless reader. */
    holdReleased: (): void => {
      recorder.buffer().claim()
    },

    sizeChanged: (event: SizeEvent): void => {
      const { info, sizing: before } = data
      const { size, ...sizing } = stepSize(before, event, { size: info, isOver: isOver(info) })
      const { cols, rows } = size
      data.sizing = sizing
      if (!isSameSize(size, info)) {
        takeOutputIfRoom(beforeResizeMs)
        data.running?.terminal.resize({ cols, rows })
        recorder.resize({ cols, rows })
        change({ cols, rows })
      } else if (before.ownSize && !sizing.ownSize) {
        // A temporary size has become the session's own, which changes the record but not the info.
        save()
      }
    },

    /** A viewer has come or gone, and so a person has seen the session. Leaving does not do what they were asked to. */
    viewed: (delta: 1 | -1): void =>
      change({ viewers: data.info.viewers + delta, attention: delta < 0 ? requestOf(data.info.handOver) : null }),

    /** A wait has begun or ceased to ask a person to act. Of several such waits, the oldest one's message shows. */
    personAsked: (message: string, isOpen: boolean): void => {
      if (isOpen) requests.push(message)
      else requests.splice(requests.indexOf(message), 1)
      const { attention: shown, status, handOver: before } = data.info
      const handOver = requests[0] === undefined ? null : printable(requests[0])
      // The end of the program has raised an attention of its own.
      const isOwn = isOpen ? status === "running" : shown === null || shown.evidence === requestOf(before)?.evidence
      change({ handOver, attention: isOwn ? requestOf(handOver) : shown })
    },

    updated: (changes: Omit<UpdateRequest, "id">): void => {
      const { name, autoSize, seen, logLimit, colors, supervision = {} } = changes
      const { ready, problem, grace: _, ...shown } = supervision
      const before = { info: data.info, ready: data.ready }
      if (colors) {
        data.colors = colors
        handover.noteColors(colors)
      }
      if (logLimit !== undefined) files?.limitLog(logLimit)
      // A supervisor that gives a state and says nothing of readiness means the state as it stands.
      data.ready = ready ?? (shown.state === undefined ? data.ready : true)
      // A title that was never set follows the name.
      const title = changes.title ?? (data.info.title === data.info.name ? name : undefined)
      const news = problem === undefined ? undefined : data.running?.activity.diagnosed(problem)
      change({
        ...(news && { attention: attention.announced(news), activity: news.activity }),
        ...(seen && { attention: null }),
        ...withoutUndefined({ name, title, autoSize, ...shown }),
      })
      if (data.info === before.info && (logLimit !== undefined || data.ready !== before.ready)) save()
    },

    /** Writing the session's files has failed with this error, or with `null` works again. */
    stored: (logError: string | null): void => change({ logError }),

    /** Gives the error for all who still ask for the session. */
    closed: (): SessionNotFound => {
      data.running = undefined
      recorder.close()
      files?.close()
      data.removed = new SessionNotFound({ id: data.info.id, message: `session "${data.info.name}" was removed` })
      return data.removed
    },
  }
})

export type State = Effect.Success<ReturnType<typeof makeState>>
