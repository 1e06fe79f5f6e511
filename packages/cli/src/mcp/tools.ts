// What an agent is told of each tool. The descriptions are all the manual that it gets.
import { ActivityState, Attention, Info, Match } from "@ptyard/core"
import { maxDimension } from "@ptyard/core/internal"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Schema from "effect/Schema"

/** The most characters of terminal text, and the most sessions, in one reply. */
export const maxCharacters = 16_000
export const maxSessions = 100

/** Clients commonly give up on a call after a minute. */
export const defaultWaitMs = 30_000

export class ToolFailure extends Schema.TaggedError<ToolFailure>()("ToolFailure", { message: Schema.String }) {}

const about = <S extends Schema.Top>(schema: S, description: string) =>
  Schema.optionalKey(schema.annotate({ description }))
const between = (minimum: number, maximum: number) => Schema.Int.check(Schema.isBetween({ minimum, maximum }))

const session = Schema.String.annotate({ description: "The session's name or id" })
const maxMs = 600_000
/** Not 0, which a model may give for a field that it means to leave out, and which would be met at once. */
const quietMs = between(1, maxMs)

const { id, name, status, exitCode, state, activity } = Info.fields
const Summary = Schema.Struct({
  id,
  name,
  command: Schema.String,
  status,
  exitCode,
  state,
  attention: Schema.NullOr(Attention),
  activity,
})
const screen = { screen: Schema.String, truncated: Schema.Boolean }

const list = Tool.make("list_sessions", {
  description: `Lists the terminal sessions, running or ended; the newest ${maxSessions} if there are more. "attention" says why one needs an answer or a look, and "activity" what its program is doing, if that is known.`,
  parameters: Schema.Struct({ contains: about(Schema.String, "Only sessions whose name has this text") }),
  success: Schema.Struct({ sessions: Schema.Array(Summary), total: Schema.Int }),
  failure: ToolFailure,
}).annotate(Tool.Readonly, true)

const start = Tool.make("start_session", {
  description:
    "Starts a program on a real terminal and returns at once. Use it for REPLs, servers, debuggers and anything that asks questions. The session outlives this connection, until stop_session. Follow with wait.",
  parameters: Schema.Struct({
    command: about(Schema.String, "The program alone; no shell reads it. Default: the user's shell"),
    args: about(Schema.Array(Schema.String), 'Its arguments. For a command line, use command "sh" and ["-c", LINE]'),
    name: about(Schema.String, "What to call the session. Default: from the command"),
    cwd: about(Schema.String, "The working folder. Default: this server's"),
    env: about(Schema.Record(Schema.String, Schema.String), "Variables to add to the environment"),
    cols: about(between(2, maxDimension), "Default: 120"),
    rows: about(between(1, maxDimension), "Default: 40"),
  }),
  success: Summary,
  failure: ToolFailure,
})

const send = Tool.make("send_input", {
  description:
    "Types into a session: text literally, then keys. Follow with wait, which sees only what is printed from now on.",
  parameters: Schema.Struct({
    session,
    text: about(Schema.String, "Text to type. Escapes in it are not interpreted"),
    enter: about(Schema.Boolean, "Press Enter after the text"),
    paste: about(Schema.Boolean, "Send the text as a paste, which suits several lines"),
    keys: about(Schema.Array(Schema.String), "Keys to press, such as Enter, Tab, Escape, Up, F5 or C-c"),
  }),
  success: Summary,
  failure: ToolFailure,
})

const wait = Tool.make("wait", {
  description:
    "Waits for the first of the given conditions, and returns which it was, with the screen. Use it instead of sleeping or polling. text and regex match what the program has printed since the last send_input, never the echo of that input. It is an error, which shows the screen, if time runs out or the program exits first.",
  parameters: Schema.Struct({
    session,
    text: about(Schema.String, "Text that the program prints"),
    regex: about(Schema.String, "A JavaScript regular expression; ^ and $ match at the ends of lines"),
    onScreen: about(Schema.Boolean, "Match text and regex against the screen as it is, however old"),
    settledMs: about(quietMs, "The screen has not changed for this long, spinners and clocks aside"),
    idleMs: about(quietMs, "Nothing at all has been printed for this long"),
    exit: about(Schema.Boolean, "The program exits"),
    ready: about(Schema.Boolean, "A supervised process is ready"),
    attention: about(Schema.Boolean, "The program asks a question, rings the bell or ends"),
    activity: about(
      Schema.Array(ActivityState),
      "The program, such as a coding agent, has entered one of these states since the last send_input",
    ),
    timeoutMs: about(between(0, maxMs), `Default: ${defaultWaitMs}`),
  }),
  success: Schema.Struct({
    met: Match.fields.kind,
    text: Schema.String,
    groups: Match.fields.groups,
    exitCode,
    ...screen,
  }),
  failure: ToolFailure,
}).annotate(Tool.Readonly, true)

const read = Tool.make("read_screen", {
  description: `Returns a session's screen as plain text, also after it has ended. Past ${maxCharacters} characters the top is cut, and "truncated" is true.`,
  parameters: Schema.Struct({
    session,
    history: about(between(0, 1000), "How many rows that have scrolled off to include"),
  }),
  success: Schema.Struct({ ...Summary.fields, ...screen, cursor: Schema.Struct({ x: Schema.Int, y: Schema.Int }) }),
  failure: ToolFailure,
}).annotate(Tool.Readonly, true)

const stop = Tool.make("stop_session", {
  description: "Ends a session's program and all that it started: politely, then by force after 2 seconds.",
  parameters: Schema.Struct({ session, remove: about(Schema.Boolean, "Also forget the session and delete its logs") }),
  success: Summary,
  failure: ToolFailure,
})

// Strict, so that a misspelt parameter is an error instead of a wait for something else.
export const tools = Toolkit.make(
  list.annotate(Tool.Strict, true),
  start.annotate(Tool.Strict, true),
  send.annotate(Tool.Strict, true),
  wait.annotate(Tool.Strict, true),
  read.annotate(Tool.Strict, true),
  stop.annotate(Tool.Strict, true),
)
