import { Effect, Fiber } from "effect"
import { describe, expect, it } from "vitest"
import { eventually, layers, sh, shows } from "../../support/layers.ts"
import { shareLayer } from "../../support/shared-layer.ts"
import { Session } from "../../../packages/core/src/client/session.ts"
import { Sessions } from "../../../packages/core/src/domain/sessions.ts"

const node = (script, options = {}) => ({ command: process.execPath, args: ["-e", script], ...options })
const unmet = (session, condition, timeout = 0) =>
  Effect.map(Effect.flip(session.waitFor(condition, { timeout })), (error) => expect(error.reason).toBe("timeout"))

describe.each(layers)("waits, $name", ({ layer }) => {
  const run = shareLayer(layer, { concurrently: true })
  const test = (name, body) => it.concurrent(name, () => run(body))

  test("text matches through split reads and colours", function* () {
    const script = String.raw`stty -echo; printf rea; read x; printf 'dy on \033[1m3000\033[0m'; cat`
    const session = yield* Session.spawn(sh(script))
    const waiting = yield* Effect.forkChild(session.waitFor({ text: "ready on 3000" }), { startImmediately: true })
    yield* shows(session, "rea")
    yield* session.write("\n")
    expect(yield* Fiber.join(waiting)).toMatchObject({ kind: "text", offset: 17 })
  })

  test("a line that scrolls past in a flood longer than the buffer matches", function* () {
    const session = yield* Session.spawn(sh("read x; seq -f %075g 35000; echo needle; seq -f %075g 35000; cat"))
    const waiting = yield* Effect.forkChild(session.waitFor({ regex: /^nee(dle)$/, timeout: "100 seconds" }))
    yield* session.write("\n")
    expect((yield* Fiber.join(waiting)).groups).toEqual(["dle"])
  })

  test("only send and keys move the mark, and a match consumes nothing", function* () {
    const session = yield* Session.spawn(sh("echo one 1; echo one 2; cat >/dev/null"))
    const first = yield* session.waitFor({ regex: "one (\\d)" })
    yield* session.write("typed by a person\n")
    expect(yield* session.waitFor({ regex: "one (\\d)" })).toEqual(first)
    expect((yield* session.waitFor({ regex: "one (\\d)", after: first.offset })).groups).toEqual(["2"])
    yield* session.keys("x")
    yield* unmet(session, { text: "one" })
    yield* session.waitFor({ text: "one", after: 0 })
    yield* session.waitFor({ text: "one 1", screen: true })
  })

  test("an earlier run's output does not match", function* () {
    const session = yield* Session.spawn(sh("echo pid $$; cat"))
    const { text } = yield* session.waitFor({ regex: /pid \d+\n/ })
    const { pid } = yield* session.restart()
    expect((yield* session.waitFor({ regex: /pid (\d+)\n/, after: 0 })).groups).toEqual([`${pid}`])
    yield* unmet(session, { text })
  })

  test("a wait on a pending session goes on into its first run", function* () {
    const session = yield* Session.spawn(sh("echo up; cat", { pending: true }))
    const waiting = yield* Effect.forkChild(session.waitFor({ text: "up" }))
    yield* session.restart()
    yield* Fiber.join(waiting)
  })

  test("the screen is matched as it is now, with its wrapped rows joined", function* () {
    const session = yield* Session.spawn(
      sh(String.raw`printf 'gone\r\033[Kabcd efgh ij> '; cat`, { size: { cols: 5, rows: 5 } }),
    )
    yield* session.waitFor({ text: "abcd efgh ij> ", screen: true })
    yield* unmet(session, { text: "gone", screen: true })
  })

  test("text drawn after a resize is placed by the new size", function* () {
    const session = yield* Session.spawn(sh(String.raw`read x; printf '\033[30;106Hright\033[30;101Hfar'; cat`))
    yield* session.send("x")
    yield* session.resize({ cols: 120, rows: 40 })
    yield* session.write("\n")
    yield* session.waitFor({ text: "far  right" })
  })

  test("the first of several conditions wins, and says which it was", function* () {
    const session = yield* Session.spawn(sh("echo error: 7; echo ok; exit 3"))
    yield* session.awaitExit
    const conditions = [{ exit: true }, { text: "ok" }, { regex: /error: (?<code>\d+)/ }]
    expect(yield* session.waitForAny(conditions)).toMatchObject({ index: 2, kind: "regex", named: { code: "7" } })
    expect(yield* session.waitForAny([{ text: "no" }, { exit: true }])).toMatchObject({ index: 1, exitCode: 3 })
  })

  test("a wait fails when the program exits, with the code and the screen", function* () {
    for (const condition of [
      { text: "never" },
      { text: "never", screen: true },
      { idle: "1 hour" },
      { settled: "1 hour" },
    ]) {
      const session = yield* Session.spawn(sh("echo last words; exit 7"))
      expect(yield* Effect.flip(session.waitFor(condition, { timeout: "1 hour" }))).toMatchObject({
        _tag: "WaitFailed",
        reason: "exited",
        exitCode: 7,
        screen: "last words",
      })
    }
  })

  test("a timeout names what was waited for", function* () {
    const session = yield* Session.spawn(sh("echo hi; cat"))
    yield* shows(session, "hi")
    const error = yield* Effect.flip(session.waitFor({ text: "bye", timeout: 50 }))
    expect(error).toMatchObject({
      screen: "hi",
      message: expect.stringContaining('after 50ms while waiting for "bye"'),
    })
    const { message } = yield* Effect.flip(session.waitFor({ idle: Infinity, timeout: 0 }))
    expect(message).toContain("an endless time without output")
  })

  test("a bad request is refused with its cause", function* () {
    const session = yield* Session.spawn(sh(`echo ${"a".repeat(60)}!; cat`))
    yield* shows(session, "!")
    for (const [conditions, cause, options] of [
      [[], "1 to 64 conditions"],
      [[{ text: "" }], "is empty"],
      [[{ text: "never", settled: 1 }], "exactly one of text, regex, idle"],
      [[{ txt: "a" }], 'did you mean "text"'],
      [[{ text: "a", screen: true }], 'cannot go with "after"', { after: 1 }],
      [[{ regex: "(" }], "not a regular expression"],
      [[{ ready: true }], "not supervised"],
      [[{ text: "a" }], "no offset 999", { after: 999 }],
      [[{ regex: "(a+)+$" }], "backtrack"],
      [[{ regex: "(a+)+$", screen: true }], "backtrack"],
      [[{ settled: 10, ignore: ["(a+)+$"] }], "backtrack"],
    ]) {
      const error = yield* Effect.flip(session.waitForAny(conditions, options))
      expect(error).toMatchObject({ _tag: "InvalidRequest", message: expect.stringContaining(cause) })
    }
    yield* session.waitFor({ text: "a!" })
  })

  test("ready follows the supervisor's state", function* () {
    const sessions = yield* Sessions
    const session = yield* Session.spawn(sh("cat", { state: "starting" }))
    yield* unmet(session, { ready: true })
    yield* sessions.update({ id: session.id, supervision: { state: "ready" } })
    yield* session.waitFor({ ready: true })
    yield* sessions.update({ id: session.id, supervision: { state: "blocked", why: "db failed" } })
    const error = yield* Effect.flip(session.waitFor({ ready: true }))
    expect(error).toMatchObject({ reason: "failed", message: expect.stringContaining("db failed") })
  })

  it.for(process.platform === "linux" ? ["SIGKILL", "SIGTERM"] : ["SIGKILL"])(
    "a program that was just sent %s is not ready",
    (signal) =>
      run(function* () {
        for (let round = 0; round < 5; round++) {
          const session = yield* Session.spawn(sh("echo up; exec cat", { state: "ready" }))
          yield* shows(session, "up")
          yield* session.waitFor({ ready: true })
          yield* session.signal(signal)
          yield* unmet(session, { ready: true })
        }
      }),
  )

  /** It takes a CR within 120 ms of text for part of a paste. It reads nothing until it gets SIGUSR2, if `slow`. */
  const picky = (slow) =>
    node(String.raw`
      let [text, at] = ["", 0]
      const read = () => process.stdin.on("data", (data) => {
        for (const key of String(data)) {
          if (key !== "\r") [text, at] = [text + key, Date.now()]
          else console.log(Date.now() - at < 120 ? "pasted" : "submitted " + text.length + "\r")
        }
      })
      process.stdin.setRawMode(true)
      setInterval(() => {}, 1e6)
      ${slow ? 'process.on("SIGUSR2", read)' : "read()"}
      console.log("up\r")`)

  test("Enter submits once, in a program that is slow to read and takes a fast one for a paste", function* () {
    const session = yield* Session.spawn(picky(true))
    yield* shows(session, "up")
    const sending = yield* Effect.forkChild(session.send("hello", { enter: true }), { startImmediately: true })
    // This later call is answered once the send has arrived, so the delay below is not spent on its way there.
    yield* session.info
    // The program's slowness is the input here: it outlasts any fixed delay before the Enter.
    yield* Effect.sleep(700)
    yield* session.signal("SIGUSR2")
    yield* Fiber.join(sending)
    expect((yield* eventually(session.screen, ({ text }) => text !== "up")).text).toBe("up\nsubmitted 5")
  })

  test("an Enter pressed by keys submits too", function* () {
    const session = yield* Session.spawn(picky(false))
    yield* shows(session, "up")
    yield* session.keys("a", "Enter")
    yield* session.send("b")
    yield* session.keys("Enter")
    const screen = yield* eventually(session.screen, ({ text }) => text.split("\n").length > 2)
    expect(screen.text).toBe("up\nsubmitted 1\nsubmitted 2")
  })
})
