import { Screen, Session, Sessions } from "@ptyard/core"
import { Deferred, Effect, Fiber, Stream } from "effect"
import { describe, expect, test } from "vitest"
import { eventually, layers, sh, shows } from "../../support/layers.ts"
import { shareLayer } from "../../support/shared-layer.ts"

const mebibyte = 1024 * 1024
const numbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\r\n`).join("")
const collect = (stream) => Effect.map(Stream.runCollect(stream), (chunks) => Buffer.concat(chunks).toString())
const bytesOf = (messages) => Buffer.concat(messages.flatMap(({ data }) => data ?? []))

/** Reads a stream to its end, but stalls after the first item until `resume` is run. */
const stalledReader = (stream) =>
  Effect.gen(function* () {
    const [reached, gate] = [yield* Deferred.make(), yield* Deferred.make()]
    const stall = Effect.andThen(Deferred.succeed(reached, undefined), Deferred.await(gate))
    const fiber = yield* Effect.forkChild(Stream.runCollect(Stream.tap(stream, () => stall)))
    yield* Deferred.await(reached)
    return Effect.andThen(Deferred.succeed(gate, undefined), Fiber.join(fiber))
  })

/**
 * Waits until a program has filled its buffer, and its output has stopped growing. An `idle` wait cannot tell that,
 * because a program that is held back does not count as idle.
 */
const heldBack = (session) => {
  const end = Effect.map(session.waitFor({ idle: 0 }), ({ offset }) => offset)
  const twoEnds = Effect.all([end, Effect.delay(end, "300 millis")])
  return eventually(twoEnds, ([earlier, later]) => earlier >= 2 * mebibyte && later === earlier)
}

describe.each(layers)("$name", ({ layer }) => {
  const onLayer = shareLayer(layer)
  const it = (name, body) => test(name, () => onLayer(body))

  it("gives a late reader that may skip the last 2 MiB in small chunks, then live output, with no seam", function* () {
    const sessions = yield* Sessions
    const session = yield* Session.spawn(sh("stty -echo; seq 400000; read x; seq 400001 420000"))
    yield* shows(session, "400000")
    yield* session.waitFor({ regex: "400000$", screen: true })
    const resume = yield* stalledReader(sessions.output({ id: session.id, skip: true }))
    yield* session.keys("Enter")
    const chunks = yield* resume
    const all = numbers(420_000)
    expect(numbers(400_000).length - chunks[0].offset).toBeGreaterThanOrEqual(2 * mebibyte)
    expect(numbers(400_000).length - chunks[0].offset).toBeLessThanOrEqual(2 * mebibyte + 2)
    expect(Math.max(...chunks.map(({ data }) => data.length))).toBeLessThanOrEqual(65_536)
    expect(bytesOf(chunks).toString() === all.slice(chunks[0].offset)).toBe(true)
  })

  it("holds a program back for a lossless reader that stalls, and loses nothing", function* () {
    const session = yield* Session.spawn(sh("seq 1200000", { hold: true }))
    const resume = yield* stalledReader(session.output)
    yield* heldBack(session)
    expect((yield* session.info).status).toBe("running")
    expect(Buffer.concat(yield* resume).toString() === numbers(1_200_000)).toBe(true)
  })

  it("holds a program back for a reader that has not come yet, and loses nothing", function* () {
    const session = yield* Session.spawn(sh("seq -f %075g 80000", { hold: true }))
    yield* heldBack(session)
    expect((yield* collect(session.output)).length).toBe(80_000 * 77)
  })

  it("loses nothing of a flood that is slowed for someone who types elsewhere", function* () {
    const typedInto = yield* Session.spawn({ command: "cat" })
    const flood = yield* Session.spawn(sh("seq 300000", { hold: true }))
    const printed = yield* collect(Stream.tap(flood.output, () => typedInto.write("\r")))
    expect(printed === numbers(300_000)).toBe(true)
  })

  it("stops a program that is held back, and still gives the reader an unbroken beginning", function* () {
    const session = yield* Session.spawn(sh("seq 1200000", { hold: true }))
    const resume = yield* stalledReader(session.output)
    yield* heldBack(session)
    expect(yield* session.stop()).toMatchObject({ status: "exited", signal: "SIGTERM" })
    const text = Buffer.concat(yield* resume).toString()
    expect(text.length).toBeGreaterThan(2 * mebibyte)
    expect(numbers(1_200_000).startsWith(text)).toBe(true)
  })

  it("never waits for a stalled viewer, and brings it back with a snapshot", function* () {
    const session = yield* Session.spawn(sh("stty -echo; echo ready; read x; seq 1200000"))
    yield* shows(session, "ready")
    const resume = yield* stalledReader(session.attach())
    yield* session.keys("Enter")
    yield* session.awaitExit
    const messages = yield* resume
    const gap = messages.findLastIndex((message) => message.gap)
    expect(gap).toBeGreaterThan(0)
    expect(Screen.render(bytesOf(messages.slice(gap))).text).toBe((yield* session.screen).text)
    expect(messages.at(-1)).toEqual({ _tag: "Exit", exitCode: 0, signal: null })
  })

  it("gives many viewers the same output, lets any type, and closes them all on removal", function* () {
    const session = yield* Session.spawn(sh("stty -echo; echo ready; cat"))
    yield* shows(session, "ready")
    const viewers = yield* Effect.forEach([1, 2, 3], () =>
      Effect.forkChild(Stream.runCollect(session.attach({ replay: "buffer" }))),
    )
    const reader = yield* Effect.forkChild(collect(session.output))
    yield* eventually(session.info, (info) => info.viewers === 3)
    yield* session.write("one\r")
    yield* session.write(Buffer.from("two\r"))
    yield* shows(session, "two")
    yield* session.remove
    for (const viewer of viewers) expect(bytesOf(yield* Fiber.join(viewer)).toString()).toBe("ready\r\none\r\ntwo\r\n")
    expect(yield* Fiber.join(reader)).toBe("ready\r\none\r\ntwo\r\n")
  })

  it("ends the output stream with its own run", function* () {
    const session = yield* Session.spawn(sh("echo $$; cat"))
    const { pid } = yield* session.info
    yield* shows(session, `${pid}`)
    const resume = yield* stalledReader(session.output)
    const next = yield* session.restart()
    yield* shows(session, `${next.pid}`)
    expect(Buffer.concat(yield* resume).toString()).toBe(`${pid}\r\n`)
    yield* session.stop()
    expect(yield* collect(session.output)).toBe(`${next.pid}\r\n`)
  })

  it("logs runs, resizes and exits in order", function* () {
    const session = yield* Session.spawn(sh("stty -echo; printf a; read x; printf b; exit 3"))
    yield* shows(session, "a")
    yield* session.resize({ cols: 50, rows: 10 })
    yield* session.keys("Enter")
    yield* session.awaitExit
    const records = yield* Stream.runCollect((yield* Sessions).logs({ id: session.id }))
    expect(records.map(({ _tag }) => _tag)).toEqual(["Start", "Output", "Resize", "Output", "Exit"])
    expect(records).toMatchObject([{ run: 1, cols: 80 }, {}, { cols: 50, rows: 10 }, {}, { exitCode: 3 }])
  })

  it("streams the screen as it changes", function* () {
    const session = yield* Session.spawn(sh("stty -echo; printf one; read x; printf '\\rtwo'; read x"))
    const texts = yield* (yield* Sessions).view({ id: session.id }).pipe(
      Stream.map(({ text }) => text),
      Stream.filter(Boolean),
      Stream.tap((text) => (text === "one" ? session.keys("Enter") : Effect.void)),
      Stream.take(2),
      Stream.runCollect,
    )
    expect(texts).toEqual(["one", "two"])
  })

  it("renders overwritten lines and wide characters", function* () {
    const session = yield* Session.spawn(sh("printf '10%%\\r50%%\\r100%%\\n✅中x'"))
    yield* session.awaitExit
    expect(yield* session.screen).toMatchObject({ text: "100%\n✅中x", cursor: { x: 5, y: 1 } })
  })

  it("goes on answering beside a huge repeat count", function* () {
    const hostile = yield* Session.spawn(sh("printf 'x\\033[99999999b\\r\\ndone'; cat"))
    yield* shows(hostile, "done")
    const other = yield* Session.spawn({ command: "cat" })
    yield* other.write("alive")
    expect((yield* shows(other, "alive")).text).toBe("alive")
  })

  it("encodes keys and pastes for the program's modes", function* () {
    const session = yield* Session.spawn(
      sh("stty raw -echo; printf 'one '; head -c 10 | cat -v; printf '\\033[?1h\\033[?2004h two '; cat -v"),
    )
    yield* shows(session, "one")
    expect(yield* Effect.flip(session.keys("Up", "Entr"))).toMatchObject({
      message: expect.stringContaining('"Enter"'),
    })
    yield* session.keys("Up")
    yield* session.send("x=1;")
    yield* session.send("a\nb", { paste: true })
    yield* shows(session, "two")
    yield* session.keys("Up")
    yield* session.send("c\n\x1b[201~d", { paste: true })
    const { text } = yield* shows(session, "d^[[201~")
    expect(text).toMatch(/^one \^\[\[Ax=1;a\^Mb two \^\[OA\^\[\[200~c\^M.*d\^\[\[201~$/)
    expect(text.split("^[[201~")).toHaveLength(2)
  })

  it("refuses input past the queue's bound whole, and delivers all that it took", function* () {
    const session = yield* Session.spawn(sh("stty raw -echo; echo ready; kill -STOP $$; head -c 3000000 | wc -c"))
    yield* shows(session, "ready")
    yield* session.write("x".repeat(3_000_000))
    expect(yield* Effect.flip(session.write("y".repeat(3_000_000)))).toMatchObject({ _tag: "InputQueueFull" })
    const nudge = Effect.andThen(Effect.ignore(session.signal("SIGCONT")), session.screen)
    yield* eventually(nudge, ({ text }) => text.includes("3000000"))
  })

  for (const viewers of [0, 1, 2]) {
    it(`answers each terminal query exactly once, with ${viewers} viewers, who never see it`, function* () {
      const queries = "\\033[3;7H\\033[6n\\033[c\\033]11;?\\a"
      const session = yield* Session.spawn(
        sh(`stty raw -echo; printf ready; head -c 1 >/dev/null; printf '${queries}'; cat -v`),
      )
      yield* shows(session, "ready")
      const watching = yield* Effect.replicateEffect(Effect.forkChild(Stream.runCollect(session.attach())), viewers)
      yield* eventually(session.info, (info) => info.viewers === viewers)
      yield* session.write("g")
      yield* shows(session, "rgb:")
      yield* session.write("END")
      const { text } = yield* shows(session, "END")
      expect(text.split("\n").at(-1).trim()).toMatch(/^\^\[\[3;7R\^\[\[\?[\d;]+c\^\[\]11;rgb:[\da-f/]+(\^G|\^\[\\)END$/)
      yield* session.stop()
      const late = yield* Stream.runCollect(session.attach({ replay: "buffer" }))
      for (const messages of [late, ...(yield* Effect.forEach(watching, Fiber.join))]) {
        expect(bytesOf(messages).toString()).not.toMatch(/\x1b\[6n|\x1b\[c|\x1b\]11;\?/)
      }
    })
  }
})
