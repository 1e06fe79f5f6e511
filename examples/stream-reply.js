// Prints a coding agent's reply as it forms. `node examples/stream-reply.js PROMPT claude` asks the real one;
// without a command, it asks the stand-in beside this file.
import { Agent, Session } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { Effect, Stream } from "effect"

const [prompt = "terminals", ...given] = process.argv.slice(2)
const [command, ...args] = given.length > 0 ? given : [process.execPath, `${import.meta.dirname}/stand-in-agent.js`]

const program = Effect.gen(function* () {
  const agent = yield* Session.spawn({ command, args, size: { cols: 100, rows: 40 } })
  yield* Stream.runForEach(Agent.ask(agent, prompt), ({ delta, retract, reply, done }) =>
    // What is printed cannot be taken back, so a reply that was rewritten is printed afresh.
    Effect.sync(() => process.stdout.write((retract > 0 ? `\n${reply}` : delta) + (done ? "\n" : ""))),
  )
})

await Effect.runPromise(program.pipe(Effect.scoped, Effect.provide(LocalSessions.layer)))
