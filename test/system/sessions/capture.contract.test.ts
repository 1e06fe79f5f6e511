import { it as effectTest } from "@effect/vitest"
import { Deferred, Effect, Fiber, Stream } from "effect"
import { TestClock } from "effect/testing"
import { describe, expect, test } from "vitest"
import { eventually, layers, sh, shows } from "../../support/layers.ts"
import { shareLayer } from "../../support/shared-layer.ts"
import { processesWith, uniqueSeconds } from "../../support/system.ts"
import { Session } from "../../../packages/core/src/client/session.ts"
import { Sessions } from "../../../packages/core/src/domain/sessions.ts"
import * as Capture from "../../../packages/core/src/capture/capture.ts"

effectTest.effect("a silent program is never idle, and ends at the deadline", () =>
  Effect.gen(function* () {
    const fiber = yield* Effect.forkChild(Capture.run({ command: "sleep", args: ["600"] }))
    while (!fiber.pollUnsafe()) yield* Effect.andThen(TestClock.adjust("1 second"), TestClock.withLive(Effect.sleep(2)))
    const frame = yield* Fiber.join(fiber)
    expect(frame.reason).toBe("timeout")
    expect(frame.elapsedMs).toBeGreaterThanOrEqual(60_000)
  }).pipe(Effect.provide(layers[0].layer)),
)

describe.each(layers)("$name", ({ layer }) => {
  const onLayer = shareLayer(layer)
  const it = (name, body) => test(name, () => onLayer(body))

  it("gives growing frames of a program that pauses, and a complete last one", function* () {
    const session = yield* Session.spawn(
      sh("stty -echo; printf '\\033[1ma\\033[0m'; read x; printf b; read x; printf c; exit 3"),
    )
    const frames = yield* Capture.stream({ session, snapshotInterval: 10, idle: "1 hour" }).pipe(
      Stream.tap((frame) => (/[ab]/.test(frame.delta) ? session.keys("Enter") : Effect.void)),
      Stream.runCollect,
    )
    expect(frames.slice(0, 2)).toMatchObject([
      { raw: "\x1b[1ma\x1b[0m", text: "a", reason: null, exitCode: null },
      { raw: "\x1b[1ma\x1b[0mb", delta: "b", text: "ab", reason: null },
    ])
    expect(frames.at(-1)).toMatchObject({ text: "abc", reason: "exited", exitCode: 3, truncated: false })
    expect(frames.map(({ delta }) => delta).join("")).toBe(frames.at(-1).raw)
    expect((yield* session.info).status).toBe("exited")
  })

  it("gives a last frame for a program that exits at once, even during the warm-up", function* () {
    const frames = yield* Stream.runCollect(
      Capture.stream({ command: "echo", args: ["hi"], warmup: "1 hour", inputs: ["x"] }),
    )
    expect(frames.at(-1)).toMatchObject({ raw: "hi\r\n", text: "hi", reason: "exited", exitCode: 0 })
  })

  it("starts no program when it is given a session", function* () {
    expect(yield* Effect.flip(Capture.run({ session: "" }))).toMatchObject({ _tag: "SessionNotFound" })
    expect((yield* Effect.flip(Capture.run({ session: "a", command: "sh" }))).message).toContain("not both")
  })

  it("cuts a program off at the deadline, and stops it", function* () {
    const time = uniqueSeconds()
    const frame = yield* Capture.run({ command: "sleep", args: [time], idle: 10, maxDuration: 300 })
    expect(frame).toMatchObject({ raw: "", reason: "timeout", exitCode: null })
    expect(frame.elapsedMs).toBeGreaterThanOrEqual(299)
    expect(processesWith(time)).toEqual([])
  })

  it("starts the idle clock after the last input", function* () {
    const frame = yield* Capture.run(sh("echo up; cat", { warmup: 700, inputs: ["a", "b"], stepDelay: 700, idle: 500 }))
    expect(frame.reason).toBe("idle")
    expect(frame.elapsedMs).toBeGreaterThanOrEqual(1895)
  })

  it("sends an input's Enter apart from its text", function* () {
    const program = `process.stdin.setRawMode(true).on("data", (d) => console.log(JSON.stringify(String(d)))); console.log("up")`
    const session = yield* Session.spawn({ command: process.execPath, args: ["-e", program] })
    yield* shows(session, "up")
    const frame = yield* Capture.run({ session: session.id, inputs: ["hello\r"], until: '\\r"' })
    expect(frame).toMatchObject({ reason: "matched", text: 'up\n"hello"\n"\\r"' })
    expect((yield* session.info).status).toBe("running")
  })

  it("tells a match in the last words from an exit without one", function* () {
    expect(yield* Capture.run(sh("echo done", { until: /do.e/ }))).toMatchObject({ reason: "matched" })
    expect(yield* Capture.run(sh("echo nope; exit 2", { until: "done" }))).toMatchObject({
      reason: "exited",
      exitCode: 2,
    })
  })

  it("ends on a settled screen though a spinner turns", function* () {
    const spinner = "echo result; while :; do for c in ⠋ ⠙ ⠹; do printf '\\r%s working' $c; sleep 0.05; done; done"
    expect(yield* Capture.run(sh(spinner, { settled: 400 }))).toMatchObject({ reason: "settled" })
  })

  it("still gives the last frame when it is cancelled", function* () {
    const seen = yield* Deferred.make()
    const frames = yield* Capture.stream(
      sh("printf so-far; cat", { idle: "1 hour", cancel: Deferred.await(seen) }),
    ).pipe(
      Stream.tap(() => Deferred.succeed(seen, undefined)),
      Stream.runCollect,
    )
    expect(frames.at(-1)).toMatchObject({ raw: "so-far", reason: "cancelled" })
  })

  it("keeps to its deadline and stops the program while the consumer is stalled", function* () {
    const sessions = yield* Sessions
    const stall = eventually(sessions.list(), (all) => all.length === 0)
    const frames = yield* Capture.stream(
      sh("while :; do echo x; sleep 0.01; done", { snapshotInterval: 5, maxDuration: 1500 }),
    ).pipe(
      Stream.tap(() => stall),
      Stream.runCollect,
    )
    expect(frames.length).toBeLessThanOrEqual(3)
    expect(frames.at(-1).reason).toBe("timeout")
    expect(frames.map(({ delta }) => delta).join("")).toBe(frames.at(-1).raw)
  })

  it("stops the program when the consumer goes", function* () {
    const time = uniqueSeconds()
    yield* Stream.runHead(Capture.stream(sh(`echo up; sleep ${time}`)))
    expect(processesWith(time)).toEqual([])
  })

  it("loses nothing past the session's buffer, and keeps the tail past its own cap", function* () {
    const whole = yield* Capture.run(sh("seq 700000"))
    expect([whole.raw.split("\r\n").length, whole.truncated]).toEqual([700_001, false])
    expect(yield* Capture.run(sh("seq 1000", { maxFinalRawBytes: 11 }))).toMatchObject({
      raw: "999\r\n1000\r\n",
      truncated: true,
    })
  })
})
