// Shares three Pythons among any number of fibers. Run it with: node repl-pool.js
import { Repl, Session } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { Effect, Pool } from "effect"

const python = Effect.gen(function* () {
  const session = yield* Session.spawn({ command: "python3" })
  const repl = yield* Repl.make(session, { prompt: ">>> " })
  yield* repl.eval("import math, time")
  return repl
})

const program = Effect.gen(function* () {
  const pool = yield* Pool.make({ acquire: python, size: 3 })
  const evaluate = (code) => Effect.scoped(Effect.flatMap(Pool.get(pool), (repl) => repl.eval(code)))

  // A call that is given up interrupts its Python, which goes back to the pool at its prompt.
  const slow = yield* Effect.timeoutOption(evaluate("time.sleep(600)"), "1 second")
  console.log(`The slow call gave ${slow._tag}.`)

  const numbers = [1, 2, 3, 4, 5, 6, 7, 8]
  const answers = yield* Effect.forEach(numbers, (n) => evaluate(`math.factorial(${n})`), { concurrency: "unbounded" })
  console.log(answers.join(" "))
})

await Effect.runPromise(program.pipe(Effect.scoped, Effect.provide(LocalSessions.layer)))
