// The tools that give a shell a command, a REPL a line, or a coding agent a prompt, and return the result.
import { Agent, ExecResult, Sessions } from "@ptyard/core"
import { firstPart, shortened } from "@ptyard/core/internal/text"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { loadSettings } from "../settings.ts"
import { lastRowOf, longCall, longCallDependencies } from "./long-call.ts"
import { fit, lastPart, withToolFailure } from "./reply.ts"
import { between, Count, defaultWorkMs, maxMs, optionalParameter, session, ToolFailure } from "./schema.ts"

const exec = Tool.make("exec", {
  description:
    'Runs a command in a session\'s shell, and returns its output and exit code. The shell keeps its folder and variables. If "truncated" is true, "output" is only the end: give "from" and "to" to read_log for the rest. For a command that asks questions or does not end, use send_input and wait.',
  parameters: Schema.Struct({
    session,
    command: Schema.String.annotate({ description: "What a person would type; it may have several lines" }),
    timeoutMs: optionalParameter(
      between(1, maxMs),
      `The command is interrupted after this long. Default: ${defaultWorkMs}`,
    ),
  }),
  success: ExecResult,
  failure: ToolFailure,
  dependencies: longCallDependencies,
})

const evaluate = Tool.make("eval", {
  description:
    'Gives text to the REPL in a session, such as python3, node, sqlite3 or gdb, and returns its answer once it is back at its prompt. Errors that the REPL prints are part of the answer. If "truncated" is true, "output" is only the end.',
  parameters: Schema.Struct({
    session,
    text: Schema.String.annotate({ description: "What a person would type; it may have several lines" }),
    prompt: Schema.String.annotate({ description: 'What the REPL shows when it is ready, such as ">>> "' }),
    timeoutMs: optionalParameter(
      between(1, maxMs),
      `The REPL is interrupted after this long. Default: ${defaultWorkMs}`,
    ),
  }),
  success: Schema.Struct({ output: Schema.String, truncated: Schema.Boolean }),
  failure: ToolFailure,
  dependencies: longCallDependencies,
})

const ask = Tool.make("ask", {
  description:
    'Prompts the coding agent in a session (Claude Code, Codex, Gemini CLI or opencode), and returns its whole reply. It is an error, which shows the screen, if the agent needs an approval: answer that with send_input, then call this without a prompt. If "next" is not null, call this without a prompt and with that as "skip" for more of the reply.',
  parameters: Schema.Struct({
    session,
    prompt: optionalParameter(Schema.String, "What to ask. Without it, the reply to the last prompt is read"),
    screen: optionalParameter(Schema.Boolean, "Take the reply as it is drawn; only after an error that names --screen"),
    skip: optionalParameter(Count, "Leave out this many characters of the reply"),
    timeoutMs: optionalParameter(between(1, maxMs), `Default: ${defaultWorkMs}`),
  }),
  success: Schema.Struct({
    reply: Schema.String,
    source: Schema.Literals(["record", "screen"]),
    conversation: Schema.NullOr(Schema.String),
    truncated: Schema.Boolean,
    next: Schema.NullOr(Schema.Int),
  }),
  failure: ToolFailure,
  dependencies: longCallDependencies,
})

export const commandTools = Toolkit.make(exec, evaluate, ask)

export const commandHandlers = commandTools.toLayer({
  exec: Effect.fnUntraced(function* ({ session: id, command, timeoutMs: timeout = defaultWorkMs }) {
    const result = yield* longCall((yield* Sessions).exec({ id, command, timeout }), lastRowOf(id))
    const { output, cwd, truncated } = result
    return fit(output.length, (length) => ({
      ...result,
      output: lastPart(output, length),
      cwd: shortened(cwd, 1000),
      truncated: truncated || length < output.length,
    }))
  }, withToolFailure),

  eval: Effect.fnUntraced(function* ({ session: id, text, prompt, timeoutMs: timeout = defaultWorkMs }) {
    const { output } = yield* longCall((yield* Sessions).eval({ id, text, prompt, timeout }), lastRowOf(id))
    return fit(output.length, (length) => ({ output: lastPart(output, length), truncated: length < output.length }))
  }, withToolFailure),

  ask: Effect.fnUntraced(function* ({ session: id, prompt, screen, skip = 0, timeoutMs: timeout = defaultWorkMs }) {
    const options = { timeout, screen, profiles: (yield* loadSettings).profiles }
    const updates = prompt === undefined ? Agent.readOn(id, options) : Agent.ask(id, prompt, options)
    let last: Pick<Agent.Answer, "reply" | "source" | "conversation"> = {
      reply: "",
      source: "screen",
      conversation: null,
    }
    yield* longCall(
      Stream.runForEach(updates, (update) =>
        Effect.sync(() => {
          last = update
        }),
      ),
      Effect.sync(() => lastPart(last.reply, 200)),
    )
    const { reply, source, conversation } = last
    const rest = reply.slice(skip)
    return fit(rest.length, (length) => {
      const part = firstPart(rest, length)
      const truncated = length < rest.length
      return { reply: part, source, conversation, truncated, next: truncated ? skip + part.length : null }
    })
  }, withToolFailure),
})
