import { Effect } from "effect"
import { describe, expect } from "vitest"
import { begin, pass, rule, settle } from "../../../test/virtual.ts"
import { decodeRecord, encodeRecord } from "../../store/record.ts"

const report = (body, message = "") => `\x1b]7501;state=${body}:msg=${Buffer.from(message).toString("base64")}\x07`

/** The activity's state and source, and the attention's reason. */
const summaryOf = (session) =>
  Effect.map(Effect.andThen(settle, session.info), ({ activity, attention }) =>
    [activity?.state, activity?.source, attention?.reason].filter(Boolean).join(" "),
  )
const isMet = (session, ...activity) => Effect.isSuccess(session.waitFor({ activity }, { timeout: 0 }))

describe("reports", () => {
  rule("raise attention, which goes when the program moves on", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    for (const [state, summary] of [
      ["blocked", "blocked report prompt"],
      ["working", "working report"],
      ["error", "error report problem"],
      ["idle", "idle report"],
      ["done", "done report finished"],
      ["clear", ""],
    ]) {
      program.print(report(state))
      expect(yield* summaryOf(session)).toBe(summary)
    }
  })

  rule("stay when they have been seen, and are not raised again", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.print(report("blocked:kind=permission", "rm \u202ex"))
    expect((yield* Effect.andThen(settle, session.info)).attention.evidence).toBe("rm \ufffdx")
    yield* session.keys("Down")
    program.print(`moved${report("blocked:kind=permission", "rm \u202ex")}`)
    yield* pass(5000)
    expect(yield* summaryOf(session)).toBe("blocked report")
    program.print(report("blocked:kind=permission", "rm y"))
    expect(yield* summaryOf(session)).toBe("blocked report prompt")
  })

  rule("come before the screen, but for a progress bar's", function* ({ spawn }) {
    const [[believed, one], [bar, other]] = [yield* spawn(), yield* spawn()]
    one.print(`${report("working")}Sure? [y/N] `)
    other.print("\x1b]9;4;1;50\x07Password: ")
    yield* pass(250)
    expect([yield* summaryOf(believed), yield* summaryOf(bar)]).toEqual(["working report", "blocked screen prompt"])
    expect((yield* bar.info).activity.kind).toBe("auth")
  })

  rule("do not hide the question of a later command", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.print(`${report("done")}$ `)
    yield* pass(250)
    yield* session.write("rm -i x\r")
    program.print("rm -i x\r\nremove x? [y/N] ")
    yield* pass(250)
    expect(yield* summaryOf(session)).toBe("blocked screen prompt")
    yield* session.keys("Enter")
    expect(yield* summaryOf(session)).toBe("done report")
    expect(yield* isMet(session, "done")).toBe(false)
  })

  rule("in a storm make few events, and the last one is shown", function* ({ spawn, events }) {
    const [session, program] = yield* spawn()
    for (let n = 0; n <= 2000; n++) {
      program.print(report(n % 3 === 0 ? "blocked" : `working:progress=${n % 101}`, `step ${n}`))
      if (n % 20 === 0) yield* pass(20)
    }
    yield* pass(500)
    expect((yield* session.info).activity).toMatchObject({ state: "working", message: "step 2000" })
    expect(events.length).toBeLessThan(40)
  })

  rule("leave only a result after the exit, which is stored, and nothing after a restart", function* ({ spawn }) {
    const [[failed, one], [busy, other]] = [yield* spawn(), yield* spawn()]
    one.print(report("error", "no luck"))
    other.print(report("working"))
    for (const program of [one, other]) program.exit(0)
    expect([yield* summaryOf(failed), yield* summaryOf(busy)]).toEqual(["error report problem", "finished"])
    const info = yield* failed.info
    const stored = encodeRecord({ info, launch: { env: {} }, ready: true }, { createdAt: 0, logLimit: 1 })
    expect(decodeRecord(info.id, stored).record.info).toEqual({ ...info, workspace: "default" })
    yield* failed.restart()
    expect([yield* summaryOf(failed), yield* isMet(failed, "error")]).toEqual(["", false])
  })
})

describe("a wait", () => {
  rule("is met only by a state that was entered since the last input", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.print(report("done"))
    expect(yield* isMet(session, "done")).toBe(true)
    yield* session.send("next")
    program.print(`next${report("done")}`)
    const wait = yield* begin(session.waitFor({ activity: ["done", "blocked"] }))
    program.print(report("working"))
    yield* pass(1000)
    expect(wait.outcome()).toBeUndefined()
    program.print(report("blocked"))
    expect(yield* wait.join).toMatchObject({ kind: "activity", text: "blocked" })
  })

  rule("sees a state that came and went within one read", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.print(report("working") + report("done") + report("idle"))
    expect([yield* isMet(session, "done"), yield* isMet(session, "error")]).toEqual([true, false])
  })

  rule("fails when the program exits first", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    const wait = yield* begin(session.waitFor({ activity: ["done"] }))
    program.exit(0)
    expect((yield* Effect.flip(wait.join)).reason).toBe("exited")
  })
})

describe("an agent that reports nothing", () => {
  const line = "─".repeat(40)
  const draw = (...rows) => `\x1b[H\x1b[2J${[...rows, "", line, "❯ ", line].join("\r\n")}`
  const answered = draw("> hi", "", "⏺ Anything else?")

  rule("is idle, working, then done, and stays so through a redraw", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    for (const [screen, summary] of [
      [draw(), "idle screen"],
      [draw("> hi", "", "✻ Pondering…"), "working screen"],
      [answered, "done screen finished"],
      ["\x1b[2J", "finished"],
      [answered, "done screen finished"],
      [draw("> hi", "", "∷ API Error: 500"), "error screen problem"],
    ]) {
      program.print(screen)
      yield* pass(250)
      expect(yield* summaryOf(session)).toBe(summary)
    }
  })

  rule("is done after a turn that was over between two looks, but not before it", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.print(draw())
    yield* pass(250)
    yield* session.keys("Enter")
    program.print(draw("> hi"))
    yield* pass(250)
    expect(yield* isMet(session, "done")).toBe(false)
    program.print(answered)
    yield* pass(250)
    expect(yield* isMet(session, "done")).toBe(true)
  })

  rule("is not done because a dialog of its first start was answered", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.print("Claude Code\r\n Trust this folder?\r\n ❯ Yes")
    yield* pass(250)
    expect(yield* summaryOf(session)).toBe("blocked screen prompt")
    yield* session.keys("Enter")
    program.print(draw("Welcome"))
    yield* pass(250)
    expect(yield* summaryOf(session)).toBe("idle screen")
  })

  rule("does not have one turn's end taken for the next one's", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.print(draw("> hi", "", "✻ Pondering…"))
    yield* pass(250)
    program.print(answered)
    yield* session.send("more")
    program.print(answered)
    yield* pass(1000)
    expect(yield* isMet(session, "done")).toBe(false)
  })

  rule("is followed by its title, when its screen is not known", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    for (const [title, summary] of [
      ["✦  Working… (x)", "working title"],
      ["✋  Action Required (x)", "blocked title prompt"],
      ["✦  Working… (x)", "working title"],
      ["◇  Ready (x)", "done title finished"],
    ]) {
      program.print(`\x1b]0;${title}\x07`)
      yield* pass(250)
      expect(yield* summaryOf(session)).toBe(summary)
    }
  })
})

rule("a part that was done does not make a crash done", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.print(report("working") + report("done:id=lint"))
  yield* pass(500)
  yield* session.keys("Enter")
  program.print("Segmentation fault\r\n")
  program.exit(139)
  yield* pass(2000)
  expect([(yield* session.info).activity?.state, yield* isMet(session, "done")]).toEqual([undefined, false])
})

rule("an old done does not hide the next command's progress bar", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.print(report("done") + "\x1b]133;A\x07$ ")
  yield* pass(500)
  yield* session.keys("Enter")
  program.print("cargo build\r\n\x1b]9;4;1;40\x07")
  yield* pass(2000)
  expect((yield* session.info).activity?.state).toBe("working")
})

rule("a done that was printed before a send, but not read yet, is not its answer", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.print(report("working"))
  yield* pass(500)
  program.printUnnoticed(report("done"))
  yield* session.keys("Enter")
  program.print("go\r\n" + report("working"))
  yield* pass(500)
  expect(yield* isMet(session, "done")).toBe(false)
})

rule("a title like an agent's does not hide a plain question", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.print("\x1b]0;✦ my project\x07Password: ")
  yield* pass(2000)
  expect((yield* session.info).attention?.reason).toBe("prompt")
})
