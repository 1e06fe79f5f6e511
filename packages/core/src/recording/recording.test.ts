import { Recording, Screen } from "@ptyard/core"
import { Clock, Effect, Fiber, Stream } from "effect"
import { TestClock } from "effect/testing"
import fc from "fast-check"
import { describe, expect, test } from "vitest"
import { runs } from "../../test/fuzz.ts"
import { lengths, output, split } from "../../test/terminal-output.ts"
import { makeFormatter } from "./asciicast.ts"
import { maxLineLength } from "./read.ts"
import { makeConverter } from "./write.ts"

const entriesIn = (text, sizes = [Infinity]) => Recording.read(Stream.fromArray(split(Buffer.from(text), sizes)))
const read = (text, sizes) => Effect.runSync(Stream.runCollect(entriesIn(text, sizes)))
const faultIn = (text) => Effect.runSync(Effect.flip(Stream.runDrain(entriesIn(text))))
const eventsOf = (entries) => entries.slice(1).map(({ time, code, data }) => [time, code, data])
const outputOf = (entries) => entries.map((entry) => (entry.code === "o" ? entry.data : "")).join("")

const v2 = '{"version": 2, "width": 80, "height": 24}'
const v3 = '{"version": 3, "term": {"cols": 80, "rows": 24}}'

describe("reading", () => {
  test("version 2 has times and version 3 intervals", () => {
    const events = '\n[0.5, "o", "a"]\n[1, "r", "9x9"]\n[2, "o", "é"]\n'
    expect(read(v2 + events).map((entry) => entry.time ?? entry.cols)).toEqual([80, 0.5, 1, 2])
    expect(read(v3 + events).map((entry) => entry.time ?? entry.cols)).toEqual([80, 0.5, 1.5, 3.5])
  })

  test("a BOM, CRLF, blank lines, comments and a missing last line end change nothing", () => {
    const messy = `\ufeff# demo\r\n${v2}\r\n\r\n  # note\r\n[1, "o", "é\u2028"] \r\n[2, "o", "b"]`
    expect(read(messy, [1])).toEqual(read(`${v2}\n[1, "o", "é\u2028"]\n[2, "o", "b"]\n`))
  })

  test.each([
    ["", "line 1: the recording is empty"],
    ["hello\n", "line 1: not an asciicast"],
    ['{"version": 1, "width": 80, "height": 24, "stdout": []}', "line 1: asciicast version 1 cannot be read"],
    ['\n{"version": 2, "width": "80", "height": 24}', /^line 2: bad header: .*width/],
    ['{"version": 3, "width": 80, "height": 24}', /^line 1: bad header: .*term/],
    [`${v2}\n\n[1, "o", "cut`, "line 3: not valid JSON"],
    [`${v2}\n[1, "o"]`, "line 2: expected an event"],
    [`${v3}\n[-1, "o", "a"]`, "line 2: expected an event"],
    [`${v2}\n${v2}`, "line 2: a second header"],
  ])("%j is refused: %s", (text, message) => expect(faultIn(text).message).toMatch(message))

  test.each(["\n", "\r\n", "\r"])("lines that end in %j are counted once, however they are read", (end) => {
    const entries = entriesIn([v2, "", '[1, "o", "a"]', "bad"].join(end), [1])
    expect(Effect.runSync(Effect.flip(Stream.runDrain(entries))).line).toBe(4)
  })

  test("what precedes a faulty line is still read", () => {
    const entries = entriesIn(`${v2}\n[1, "o", "a"]\n[2,\n`).pipe(Stream.catch(() => Stream.empty))
    expect(outputOf(Effect.runSync(Stream.runCollect(entries)))).toBe("a")
  })

  test("a line that never ends is refused", async () => {
    const endless = Stream.forever(Stream.succeed(Buffer.alloc(maxLineLength / 8, "x")))
    const fault = await Effect.runPromise(Effect.flip(Stream.runDrain(Recording.read(endless))))
    expect(fault.message).toBe("line 1: longer than 16 MiB")
  })

  test("a damaged file gives well-formed entries, or names a line that it has", () => {
    const edits = fc.array(
      fc.tuple(fc.nat(), fc.oneof(fc.constantFrom(...Buffer.from('\n"[]{},-e9#\\')), fc.nat(255))),
      { maxLength: 3 },
    )
    fc.assert(
      fc.property(fc.constantFrom(v2, v3), edits, lengths(30), (header, edits, sizes) => {
        const file = Buffer.from(`${header}\n[10.25, "o", "a\\u001b[m"]\n[20.5, "r", "9x9"]\n[300, "o", "é"]\n`)
        for (const [at, byte] of edits) file[at % file.length] = byte
        const result = Effect.runSync(Effect.result(Stream.runCollect(entriesIn(file, sizes))))
        if (result._tag === "Failure")
          expect(result.failure.line).toBeLessThanOrEqual(file.toString().split("\n").length)
        else {
          expect(result.success[0]._tag).toBe("Header")
          const times = eventsOf(result.success).map(([time]) => time)
          expect(times).toEqual(times.filter(Number.isFinite).toSorted((a, b) => a - b))
        }
      }),
      runs(1000),
    )
  })
})

describe("writing", () => {
  const convert = (version, records) => {
    const converter = makeConverter({ _tag: "Header", version, cols: 5, rows: 5 })
    return read([...records.flatMap(converter.push), ...converter.end()].map(makeFormatter()).join("\n"))
  }
  const start = { _tag: "Start", time: 5000, run: 1, cols: 80, rows: 24 }

  test("runs, sizes, gaps and the exit become events, and time never runs backwards", () => {
    const entries = convert(3, [
      start,
      { _tag: "Output", time: 5500, data: Buffer.from("\x1b[?1049ha\x1b[6n\x1b[") },
      { _tag: "Resize", time: 5400, cols: 90, rows: 30 },
      { _tag: "Exit", time: 6000, exitCode: 1 },
      { ...start, time: 7000, run: 2, cols: 90, rows: 30 },
      { _tag: "Gap", time: 8000, bytes: 99, cols: 40, rows: 10 },
      { _tag: "Exit", time: 9000, exitCode: 7 },
    ])
    expect(entries[0]).toMatchObject({ version: 3, cols: 80, rows: 24, timestamp: 5 })
    expect(eventsOf(entries)).toEqual([
      [0.5, "o", "\x1b[?1049ha"],
      [0.5, "r", "90x30"],
      [2, "m", "restarted"],
      [2, "o", "\x1b[?1049l\r\n"],
      [3, "m", "99 bytes are missing"],
      [3, "r", "40x10"],
      [4, "x", "7"],
    ])
  })

  test("an empty log is a header alone", () => expect(convert(2, [])).toMatchObject([{ cols: 5, rows: 5 }]))

  test("a recording shows the log's screen, wherever the log's records end", () => {
    fc.assert(
      fc.property(fc.constantFrom(2, 3), output, lengths(), (version, data, sizes) => {
        const records = split(data, sizes).map((data, n) => ({ _tag: "Output", time: 5000 + n, data }))
        expect(Screen.render(outputOf(convert(version, [start, ...records])))).toEqual(Screen.render(data))
      }),
      runs(50),
    )
  })
})

describe("playing", () => {
  const played = (text, options) =>
    Effect.gen(function* () {
      const stamped = Recording.play(entriesIn(text), options).pipe(
        Stream.mapEffect((data) => Effect.map(Clock.currentTimeMillis, (now) => `${Buffer.from(data)}@${now}`)),
      )
      const fiber = yield* Effect.forkChild(Stream.runCollect(stamped))
      yield* TestClock.adjust("1 hour")
      return (yield* Fiber.join(fiber)).join(" ")
    }).pipe(Effect.provide(TestClock.layer()), Effect.runPromise)
  const events = '\n[1, "o", "a"]\n[2, "i", "typed"]\n[3, "o", "b"]\n[63, "o", "c"]'

  test("output comes at its time, and nothing else does", async () => {
    expect(await played(v2 + events)).toBe("a@1000 b@3000 c@63000")
  })

  test("pauses are capped, and then sped up", async () => {
    expect(await played(v2 + events, { speed: 2, maxPause: "4 seconds" })).toBe("a@500 b@1500 c@3500")
  })

  test("the recording's own cap holds unless another is given", async () => {
    const capped = v2.replace("}", ', "idle_time_limit": 1}') + events
    expect(await played(capped)).toBe("a@1000 b@2000 c@3000")
    expect(await played(capped, { maxPause: 0 })).toBe("a@0 b@0 c@0")
  })

  test("a query is left out, even across events", async () => {
    expect(await played(`${v2}\n[0, "o", "a\\u001b["]\n[1, "o", "6nb"]`)).toBe("a@0 b@1000")
  })

  test("mouse and focus reporting and keyboard protocols are left out", async () => {
    const event = JSON.stringify([0, "o", "\x1b[?1049;1003;1004h\x1b[>1u\x1b[>4;2m"])
    expect(await played(`${v2}\n${event}`)).toBe("\x1b[?1049h@0")
  })

  test("a speed of 0 is refused", () => expect(played(v2, { speed: 0 })).rejects.toThrow("above 0"))
})
