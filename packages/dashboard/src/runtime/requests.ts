import {
  type Info,
  ProcessSupervisor,
  type SessionError,
  Sessions,
  type SessionsApi,
  type TerminalColors,
} from "@ptyard/core"
import { logLines } from "@ptyard/core/internal/logs"
import { remarksOn } from "@ptyard/core/internal/text"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import type { Answer, Command, Request } from "../model/messages.ts"
import type { EndAction } from "../model/model.ts"
import { baseEnvToRestart, placed } from "./create.ts"
import type { Post } from "./feeds.ts"
import { readAround } from "./logs.ts"

const accepted = Effect.map((info: Info): Answer => ({ kind: "accepted", info }))

const send = (
  sessions: SessionsApi,
  request: Request,
  colors: TerminalColors | undefined,
): Effect.Effect<Answer, SessionError, Sessions> => {
  switch (request.kind) {
    case "create":
      return accepted(Effect.flatMap(placed(sessions, request), (filled) => sessions.create({ ...filled, colors })))
    case "paste": {
      // A program can put anything on the clipboard, and a control character in a paste would act as a key.
      const text = request.text.replace(/[^\P{Cc}\t\n\r]/gu, "")
      const { id } = request
      return accepted(Effect.andThen(sessions.send({ id, text, paste: true }), sessions.get({ id })))
    }
    case "rename":
      return accepted(sessions.update({ id: request.id, name: request.name }))
    case "resize":
      return accepted(sessions.update({ id: request.id, size: request.size, autoSize: request.autoSize }))
    case "read-history":
      return Effect.map(
        Effect.all([sessions.screen({ id: request.id, scrollback: true }), sessions.commands({ id: request.id })], {
          concurrency: 2,
        }),
        ([screen, commands]) => ({ ...request, kind: "history", screen, commands }),
      )
    case "read-log":
      return readAround(request.hit)
  }
}

/** Sends a request and gives its answer. A failure becomes a "refused" answer. */
export const answer = (request: Request, colors: TerminalColors | undefined): Effect.Effect<Answer, never, Sessions> =>
  Sessions.use((sessions) => send(sessions, request, colors)).pipe(
    Effect.catch(({ message }) => Effect.succeed<Answer>({ kind: "refused", reason: message })),
  )

const endActions: Record<EndAction, (sessions: SessionsApi, id: string) => Effect.Effect<Info, SessionError>> = {
  stop: (sessions, id) => sessions.stop({ id }),
  kill: (sessions, id) => sessions.stop({ id, signal: "SIGKILL" }),
  restart: (sessions, id) =>
    Effect.flatMap(baseEnvToRestart(sessions, id), (baseEnv) => sessions.restart({ id, baseEnv })),
  // The session is stopped first, to learn which processes were spared.
  remove: (sessions, id) => Effect.tap(sessions.stop({ id, toRemove: true }), sessions.remove({ id })),
}

const warnOfRemarks = (post: Post, ended: ReadonlyArray<Info>) =>
  Effect.forEach(ended.flatMap(remarksOn), (text) => post({ kind: "warning", text }), { discard: true })

/** Ends a session, and warns of processes that had to be killed or were left running. */
export const end = (post: Post, sessions: SessionsApi, how: EndAction, id: string): Effect.Effect<void, SessionError> =>
  Effect.flatMap(withWaitNotice(post, "Waiting for the process to end…", endActions[how](sessions, id)), (info) =>
    warnOfRemarks(post, [info]),
  )

/** A shell's helpers, such as a prompt's daemon, end a moment after the shell. They get this many looks, 200 ms apart. */
const looksAtLeftovers = 5

/** Archives an exited shell. A removal would end what the shell has left running, so such a shell is listed again. */
export const archive = (post: Post, sessions: SessionsApi, id: string): Effect.Effect<void, SessionError> =>
  Effect.gen(function* () {
    const leftovers = yield* Effect.repeat(
      Effect.map(sessions.usage({ id, ended: true }), ([usage]) => usage?.leftovers ?? []),
      { until: (left) => left.length === 0, times: looksAtLeftovers, schedule: Schedule.spaced("200 millis") },
    )
    if (leftovers.length === 0) return yield* sessions.remove({ id, keepLog: true })
    const info = yield* sessions.get({ id })
    yield* post({ kind: "event", event: { type: "pty.updated", properties: { info } } })
    yield* post({
      kind: "notice",
      text: `${info.name} stays listed, since ${leftovers.join(", ")} runs on.`,
      bad: false,
    })
  }).pipe(Effect.catchTag("SessionNotFound", () => Effect.void))

/** Ends several sessions. A stack goes down in the order of its dependencies, if there is a supervisor to ask. */
export const endAll = Effect.fnUntraced(function* (
  post: Post,
  { how, ids, stack }: Extract<Command, { kind: "end-all" }>,
) {
  const sessions = yield* Sessions
  const supervisor = Option.getOrUndefined(yield* Effect.serviceOption(ProcessSupervisor))
  const [id] = ids
  if (how === "restart" && id !== undefined) {
    const restarting = sessions.restartStack({ id, baseEnv: yield* baseEnvToRestart(sessions, id) })
    return yield* warnOfRemarks(post, yield* withWaitNotice(post, "Waiting for the stack to restart…", restarting))
  }
  if (supervisor && stack !== undefined)
    yield* withWaitNotice(
      post,
      "Waiting for the stack to go down…",
      // A stack in the foreground is not the daemon's, and its processes are ended one by one.
      Effect.catchTag(supervisor.down({ stack }), "StackNotFound", () => Effect.void),
    )
  const endOne = (id: string) =>
    Effect.catch(end(post, sessions, how, id), ({ message }) => post({ kind: "notice", text: message, bad: true }))
  yield* Effect.forEach(ids, endOne, { concurrency: 16, discard: true })
})

/**
 * The longest text to copy. Terminals silently refuse a clipboard write that is too long, and tmux does so at about
 * this size.
 */
const maxCopiedBytes = 700_000

/** A command's whole output, from the log. */
export const outputOf = Effect.fnUntraced(function* ({
  id,
  command: { from, to },
}: Extract<Command, { kind: "copy-output" }>) {
  const sessions = yield* Sessions
  const lines: Array<string> = []
  let bytes = 0
  const keep = ({ text }: { readonly text: string }) => {
    lines.push(text)
    bytes += Buffer.byteLength(text) + 1
    return bytes > maxCopiedBytes
      ? Effect.fail({ message: "That output is too long for the clipboard; ptyard logs has it." })
      : Effect.void
  }
  yield* Stream.runForEach(logLines(sessions.logs({ id, from, to: to ?? undefined })), keep)
  return lines
})

/** Shows `text` for as long as `work` takes, unless it is done before a person would wonder. */
export const withWaitNotice = <A, E, R>(
  post: Post,
  text: string,
  work: Effect.Effect<A, E, R>,
): Effect.Effect<A, E, R> =>
  Effect.raceFirst(work, Effect.forever(Effect.delay(post({ kind: "notice", text, bad: false }), "700 millis"))).pipe(
    Effect.ensuring(post({ kind: "retract", text })),
  )
