// Races one task in three worktrees, each with its own stack, and keeps the first whose tests pass. In a repository, run
// `node race-worktrees.js 'TASK' 'TESTS'` with two shell commands, such as 'claude -p "Fix the login"' and 'npm test'.
import { ProcessSupervisor, Session } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { Worktree } from "@ptyard/core/stack"
import { Console, Effect, Layer } from "effect"

const [task, tests = "npm test"] = process.argv.slice(2)
if (task === undefined) {
  console.error("usage: node race-worktrees.js TASK [TESTS]")
  process.exit(2)
}
const race = `race-${Date.now().toString(36)}`

/** Gives its worktree if the task and the tests both pass there. */
const attempt = (number) =>
  Effect.gen(function* () {
    // Without `discard`, a loser's uncommitted changes would keep its checkout.
    const worktree = yield* Worktree.make({ branch: `${race}/${number}`, discard: true })
    for (const script of [task, tests]) {
      const where = { cwd: worktree.folder, baseEnv: worktree.env, env: { ATTEMPT: `${number}` } }
      const { exitCode } = yield* Session.run({ command: "sh", args: ["-c", script], ...where })
      if (exitCode !== 0) return yield* Effect.fail(new Error(`\`${script}\` exited with code ${exitCode}`))
    }
    return worktree
  }).pipe(Effect.tapError(({ message }) => Console.error(`attempt ${number}: ${message}`)))

// All three share one scope, so only the winner is kept even if two pass at the same moment.
const program = Effect.gen(function* () {
  const winner = yield* Effect.raceAll([1, 2, 3].map(attempt))
  yield* winner.keep
  yield* Console.log(winner.folder)
}).pipe(
  Effect.scoped,
  Effect.catch(() =>
    Effect.andThen(
      Console.error("no attempt passed"),
      Effect.sync(() => (process.exitCode = 1)),
    ),
  ),
  Effect.provide(Layer.provide(ProcessSupervisor.layer, LocalSessions.layer)),
)

// Ctrl-C closes the scope too, which removes all three.
const stop = new AbortController()
process.once("SIGINT", () => stop.abort())
await Effect.runPromise(program, { signal: stop.signal }).catch((error) => {
  if (!stop.signal.aborted) throw error
  process.exitCode = 130
})
