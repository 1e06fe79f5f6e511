// Sessions are ordinary effects, so they race, retry, time out and run in parallel. Whichever way one ends, its scope
// closes and its processes go with it. Run it with `node examples/compose.js`.
import { Session } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { Console, Effect, Schedule } from "effect"

/** Runs a script until it prints a pattern, and gives the pattern's first group. */
const firstMatch = (script, regex) =>
  Effect.gen(function* () {
    const session = yield* Session.spawn({ command: "sh", args: ["-c", script] })
    return (yield* session.waitFor({ regex })).groups[0]
  }).pipe(Effect.scoped)

const program = Effect.gen(function* () {
  const mirror = (name, seconds) => firstMatch(`sleep ${seconds}; echo ${name} answered`, /(\w+) answered/)
  yield* Console.log("race:", yield* Effect.race(mirror("far", 600), mirror("near", 0.1)))

  // A wait fails as soon as the program exits, so a retry does not sit out a timeout.
  let attempt = 0
  const flaky = Effect.suspend(() => firstMatch(`[ ${++attempt} = 3 ] && echo up on try ${attempt}`, /up on (try \d)/))
  yield* Console.log("retry:", yield* Effect.retry(flaky, { times: 5, schedule: Schedule.exponential("50 millis") }))

  const limited = Effect.timeoutOrElse(mirror("stuck", 600), {
    duration: "300 millis",
    orElse: () => Effect.succeed("gave up"),
  })
  yield* Console.log("timeout:", yield* limited)

  const numbers = Array.from({ length: 20 }, (_, index) => index + 1)
  const square = (n) => firstMatch(`echo $((${n} * ${n}))`, /(\d+)\n/)
  yield* Console.log("parallel:", (yield* Effect.forEach(numbers, square, { concurrency: "unbounded" })).join(" "))
})

await Effect.runPromise(program.pipe(Effect.provide(LocalSessions.layer)))
