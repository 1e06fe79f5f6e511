// The tools that start sessions, type into them, and look at them.
import { ActivityState, type Condition, Info, Match, Sessions } from "@ptyard/core"
import { maxDimension } from "@ptyard/core/internal/terminal"
import { shortened } from "@ptyard/core/internal/text"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { lastRowOf, longCall, longCallDependencies } from "./long-call.ts"
import { fit, summary, withScreen, withToolFailure } from "./reply.ts"
import { between, Count, maxMs, optionalParameter, session, Summary, ToolFailure } from "./schema.ts"

/** Clients commonly give up on a call after a minute. */
const defaultWaitMs = 30_000

/**
 * The schema of `settledMs` and `idleMs`. It refuses 0, which a model may give for a field that it means to leave out,
 * and which would be met at once.
 */
const quietMs = between(1, maxMs)

const { exitCode } = Info.fields
const screen = { screen: Schema.String, truncated: Schema.Boolean }

const list = Tool.make("list_sessions", {
  description: `Lists the terminal sessions, running or ended; the newest that fit, out of "total". "attention" says why one needs an answer or a look, and "activity" what its program is doing, if that is known.`,
  parameters: Schema.Struct({
    contains: optionalParameter(Schema.String, "Only sessions whose name has this text"),
    skip: optionalParameter(Count, "Leave out this many of the newest"),
  }),
  success: Schema.Struct({ sessions: Schema.Array(Summary), total: Schema.Int }),
  failure: ToolFailure,
}).annotate(Tool.Readonly, true)

const start = Tool.make("start_session", {
  description:
    "Starts a program on a real terminal and returns at once. Use it for REPLs, servers, debuggers and anything that asks questions. The session outlives this connection, until stop_session. Follow with wait.",
  parameters: Schema.Struct({
    command: optionalParameter(Schema.String, "The program alone; no shell reads it. Default: the user's shell"),
    args: optionalParameter(
      Schema.Array(Schema.String),
      'Its arguments. For a command line, use command "sh" and ["-c", LINE]',
    ),
    name: optionalParameter(Schema.String, "What to call the session. Default: from the command"),
    cwd: optionalParameter(Schema.String, "The working folder. Default: this server's"),
    env: optionalParameter(Schema.Record(Schema.String, Schema.String), "Variables to add to the environment"),
    cols: optionalParameter(between(2, maxDimension), "Default: 120"),
    rows: optionalParameter(between(1, maxDimension), "Default: 40"),
  }),
  success: Summary,
  failure: ToolFailure,
})

const send = Tool.make("send_input", {
  description:
    "Types into a session: text literally, then keys. Follow with wait, which sees only what is printed from now on.",
  parameters: Schema.Struct({
    session,
    text: optionalParameter(Schema.String, "Text to type. Escapes in it are not interpreted"),
    enter: optionalParameter(Schema.Boolean, "Press Enter after the text"),
    paste: optionalParameter(Schema.Boolean, "Send the text as a paste, which suits several lines"),
    keys: optionalParameter(Schema.Array(Schema.String), "Keys to press, such as Enter, Tab, Escape, Up, F5 or C-c"),
  }),
  success: Summary,
  failure: ToolFailure,
})

const wait = Tool.make("wait", {
  description:
    "Waits for the first of the given conditions, and returns which it was, with the screen. Use it instead of sleeping or polling. text and regex match what the program has printed since the last send_input, never the echo of that input. It is an error, which shows the screen, if time runs out or the program exits first.",
  parameters: Schema.Struct({
    session,
    text: optionalParameter(Schema.String, "Text that the program prints"),
    regex: optionalParameter(Schema.String, "A JavaScript regular expression; ^ and $ match at the ends of lines"),
    onScreen: optionalParameter(Schema.Boolean, "Match text and regex against the screen as it is, however old"),
    settledMs: optionalParameter(quietMs, "The screen has not changed for this long, spinners and clocks aside"),
    idleMs: optionalParameter(quietMs, "Nothing at all has been printed for this long"),
    exit: optionalParameter(Schema.Boolean, "The program exits"),
    ready: optionalParameter(Schema.Boolean, "A supervised process is ready"),
    attention: optionalParameter(Schema.Boolean, "The program asks a question, rings the bell or ends"),
    activity: optionalParameter(
      Schema.Array(ActivityState),
      "The program, such as a coding agent, has entered one of these states since the last send_input",
    ),
    timeoutMs: optionalParameter(between(0, maxMs), `Default: ${defaultWaitMs}`),
  }),
  success: Schema.Struct({
    met: Match.fields.kind,
    text: Schema.String,
    groups: Match.fields.groups,
    exitCode,
    ...screen,
  }),
  failure: ToolFailure,
  dependencies: longCallDependencies,
}).annotate(Tool.Readonly, true)

const read = Tool.make("read_screen", {
  description: `Returns a session's screen as plain text, also after it has ended. If it is too long, the top is cut, and "truncated" is true.`,
  parameters: Schema.Struct({
    session,
    history: optionalParameter(between(0, 1000), "How many rows that have scrolled off to include"),
  }),
  success: Schema.Struct({ ...Summary.fields, ...screen, cursor: Schema.Struct({ x: Schema.Int, y: Schema.Int }) }),
  failure: ToolFailure,
}).annotate(Tool.Readonly, true)

const processNames = Schema.optionalKey(Schema.Array(Schema.String))

const stop = Tool.make("stop_session", {
  description:
    "Ends a session's program and all that it started: politely, then by force after 10 seconds. It names the processes that it had to kill. Shared servers, such as tmux's, are spared and named.",
  parameters: Schema.Struct({
    session,
    remove: optionalParameter(Schema.Boolean, "Also forget the session and delete its logs"),
  }),
  success: Schema.Struct({ ...Summary.fields, killed: processNames, spared: processNames }),
  failure: ToolFailure,
})

export const sessionTools = Toolkit.make(list, start, send, wait, read, stop)

export const sessionHandlers = sessionTools.toLayer(
  Effect.map(Sessions, (sessions) =>
    sessionTools.of({
      list_sessions: Effect.fnUntraced(function* ({ contains = "", skip = 0 }) {
        const all = (yield* sessions.list()).filter(({ name }) => name.includes(contains))
        const end = Math.max(0, all.length - skip)
        return fit(end, (count) => ({ sessions: all.slice(end - count, end).map(summary), total: all.length }))
      }, withToolFailure),

      start_session: ({ cols = 120, rows = 40, ...request }) =>
        withToolFailure(Effect.map(sessions.create({ ...request, size: { cols, rows } }), summary)),

      send_input: Effect.fnUntraced(function* ({ session: id, text, enter, paste, keys = [] }) {
        const types = text !== undefined || enter === true
        if (!types && keys.length === 0) return yield* new ToolFailure({ message: "give text, enter or keys" })
        if (types) yield* sessions.send({ id, text: text ?? "", enter, paste })
        // The error says that the text was typed. If it named only the misspelt key, an agent would type the text
        // again.
        const typed = types ? "the text was typed, but no key was pressed: " : ""
        if (keys.length > 0) {
          yield* Effect.catchTag(sessions.keys({ id, keys }), "InvalidRequest", ({ message }) =>
            Effect.fail(new ToolFailure({ message: typed + message })),
          )
        }
        return summary(yield* sessions.get({ id }))
      }, withToolFailure),

      wait: Effect.fnUntraced(function* ({ session: id, text, regex, onScreen: screen, settledMs, idleMs, ...given }) {
        const conditions: Array<Condition> = [
          text !== undefined && { text, screen },
          regex !== undefined && { regex, screen },
          settledMs !== undefined && { settled: settledMs },
          idleMs !== undefined && { idle: idleMs },
          given.exit === true && { exit: true as const },
          given.ready === true && { ready: true as const },
          given.attention === true && { attention: true as const },
          given.activity !== undefined && given.activity.length > 0 && { activity: given.activity },
        ].filter((condition) => condition !== false)
        if (conditions.length === 0) {
          return yield* new ToolFailure({
            message: "give text, regex, settledMs, idleMs, exit, ready, attention or activity",
          })
        }
        const timeout = given.timeoutMs ?? defaultWaitMs
        const match = yield* longCall(sessions.wait({ id, conditions, timeout }), lastRowOf(id))
        const groups = match.groups.slice(0, 16)
        // A group has 500 characters, unless there are so many that they would crowd the screen out.
        const each = Math.min(500, Math.floor(1500 / groups.length))
        const found = {
          text: shortened(match.text, 1000),
          groups: groups.map((group) => group && shortened(group, each)),
        }
        return withScreen(
          { met: match.kind, ...found, exitCode: match.exitCode },
          (yield* sessions.screen({ id })).text,
        )
      }, withToolFailure),

      read_screen: Effect.fnUntraced(function* ({ session: id, history = 0 }) {
        const { text, scrollback, cursor } = yield* sessions.screen({ id, scrollback: history > 0 })
        const rows = text.split("\n").slice(Math.max(0, scrollback - history))
        const fields = { ...summary(yield* sessions.get({ id })), cursor: { x: cursor.x, y: cursor.y } }
        return withScreen(fields, rows.join("\n"))
      }, withToolFailure),

      stop_session: Effect.fnUntraced(function* ({ session: id, remove }) {
        const info = yield* sessions.stop({ id, toRemove: remove })
        if (remove) yield* sessions.remove({ id: info.id })
        return {
          ...summary(info),
          ...(info.killed && { killed: info.killed }),
          ...(info.spared && { spared: info.spared }),
        }
      }, withToolFailure),
    }),
  ),
)
