// Drives a Python REPL without a single sleep. Run it with `node examples/repl.js`.
import { Session } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { Console, Effect } from "effect"

const program = Effect.gen(function* () {
  const python = yield* Session.spawn({ command: "python3", args: ["-q"] })
  yield* python.waitFor({ text: ">>> " })

  const evaluate = Effect.fn(function* (code) {
    yield* python.send(`print("result:", ${code})`, { enter: true })
    // The echo holds "result:" too, but a wait never matches that.
    const match = yield* python.waitForAny([{ regex: /result: (.*)\n/ }, { regex: /^(\w+Error): .*\n/ }])
    yield* python.waitFor({ text: ">>> ", after: match.offset })
    return match.index === 0 ? `${code} = ${match.groups[0]}` : `${code} raised ${match.groups[0]}`
  })

  for (const code of ["6 * 7", "2 ** 64", "1 / 0"]) yield* Console.log(yield* evaluate(code))
})

await Effect.runPromise(program.pipe(Effect.scoped, Effect.provide(LocalSessions.layer)))
