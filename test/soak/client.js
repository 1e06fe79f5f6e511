// One client of the soak: it does random things to random sessions until it is killed, and reports each.
import { Session, Sessions } from "@ptyard/core"
import { RemoteSessions } from "@ptyard/core/remote"
import { Effect, Stream } from "effect"
import { defectiveCols, isNumbered, logFaults, maxLines, seeded } from "./shared.js"

const [seed, marker] = process.argv.slice(2)
const random = seeded(Number(seed))
const maxSessions = 25

const program = () => {
  const lines = [10, 5000, maxLines][random(3)]
  const children = ["", `sleep ${marker} &`, `(trap '' TERM HUP; setsid sleep ${marker} &);`][random(3)]
  // Only a program that stays has children: one that exits by itself may leave what it detached.
  const script = random(2) ? `exec seq ${lines}` : `${children} seq ${lines}; exec sleep ${marker}`
  return { command: "sh", args: ["-c", script], title: `${lines}` }
}

const briefly = (effect) => Effect.timeoutOption(effect, random(300))
const stalled = (stream) => briefly(Stream.runForEach(stream, () => Effect.never))
const size = () => ({ cols: 2 + random(200), rows: 1 + random(60) })

const actions = (sessions, { id, run }) => ({
  create: () => sessions.create(program()),
  scoped: () => Effect.scoped(briefly(Effect.flatMap(Session.spawn(program()), (session) => session.awaitExit))),
  attach: () => briefly(Stream.runDrain(sessions.attach({ id, size: size() }))),
  stallViewer: () => stalled(sessions.attach({ id })),
  stallReader: () => stalled(sessions.output({ id, skip: true })),
  stallLog: () => stalled(sessions.logs({ id, follow: true })),
  read: () => {
    let start
    const check = ({ offset, data }) =>
      isNumbered(data, offset - (start ??= offset)) ||
      process.send({ fault: `the output of ${id} is wrong at ${offset}` })
    return briefly(Stream.runForEach(sessions.output({ id, skip: true }), (chunk) => Effect.sync(() => check(chunk))))
  },
  screen: () => sessions.screen({ id, scrollback: true }),
  resize: () => sessions.resize({ id, size: size() }),
  defect: () =>
    Effect.catchIf(
      sessions.resize({ id, size: { cols: defectiveCols, rows: 10 } }),
      ({ message }) => message.includes("an injected defect"),
      () => Effect.sync(() => process.send({ did: "defects" })),
    ),
  restart: () => (run < 5 ? sessions.restart({ id, grace: 50 }) : Effect.void),
  kill: () => sessions.stop({ id, signal: "SIGKILL" }),
  remove: () =>
    sessions.stop({ id, grace: 50 }).pipe(
      Effect.flatMap((info) => logFaults(sessions, info)),
      Effect.map((faults) => {
        process.send({ checked: true })
        for (const fault of faults) process.send({ fault })
      }),
      Effect.andThen(sessions.remove({ id, grace: 50 })),
    ),
})

const step = Effect.gen(function* () {
  const sessions = yield* Sessions
  // Sessions in a stack belong to the soak's main process, so clients leave them alone.
  const all = (yield* sessions.list()).filter(({ stack }) => stack === null)
  const choices = actions(sessions, all[random(all.length)] ?? {})
  const any = Object.keys(choices)[random(Object.keys(choices).length)]
  const name = all.length < 5 ? "create" : all.length > maxSessions ? "remove" : any
  const hang = Effect.sync(() => process.send({ fault: `${name} has hung` }))
  yield* Effect.timeoutOrElse(choices[name](), { duration: "90 seconds", orElse: () => hang })
  process.send({ did: name })
}).pipe(
  // Others remove, stop and restart the same sessions, and the daemon gets killed.
  Effect.catchTag(["SessionNotFound", "SessionExited", "WaitFailed"], () => Effect.void),
  Effect.catchTag("Unreachable", () => Effect.sleep(100)),
  Effect.catchCause((cause) => Effect.sync(() => process.send({ fault: `a request failed: ${cause}` }))),
)

process.on("disconnect", () => process.exit())
await Effect.all([Effect.forever(step), Effect.forever(step)], { concurrency: 2 }).pipe(
  Effect.provide(RemoteSessions.layer),
  Effect.runPromise,
)
