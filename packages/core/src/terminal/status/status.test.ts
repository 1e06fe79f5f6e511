import { describe, expect, it } from "vitest"
import { makeEmulator } from "../emulator/emulator.ts"
import { makeQueryFilter } from "../viewer/query-filter.ts"
import { StatusRecords } from "./records.ts"

const base64 = (text) => Buffer.from(text).toString("base64")
const osc = (body) => `\x1b]7501;${body}\x1b\\`

/** What a terminal makes of this output, when it comes in pieces of `step` bytes. */
const feed = (output, step = Infinity) => {
  const [records, answers] = [new StatusRecords(), []]
  const hooks = { onReport: (report) => records.apply(report), onAnswer: (answer) => answers.push(answer) }
  const emulator = makeEmulator({ cols: 80, rows: 24 }, hooks)
  const data = Buffer.from(output)
  for (let at = 0; at < data.length; at += step) emulator.write(data.subarray(at, at + step))
  return { status: records.summary(), answers, text: emulator.read().text }
}
const statusOf = (...bodies) => feed(bodies.map(osc).join("")).status

describe("a report", () => {
  it.each([1, Infinity])("is read in pieces of %s bytes, and draws nothing", (step) => {
    const { status, text } = feed(`a${osc(`state=blocked:kind=auth:progress=40:app=x:msg=${base64("né?")}`)}b`, step)
    expect(status).toEqual({ state: "blocked", kind: "auth", message: "né?", progress: 40, source: "report" })
    expect(text).toBe("ab")
  })

  it.each([
    ["state=idle:state=done", { state: "done" }],
    ["nonsense:state=done:new=key:=x", { state: "done" }],
    ["state=done:kind=auth:progress=5", { kind: null, progress: null }],
    ["state=blocked:kind=other:progress=101", { state: "blocked", kind: null, progress: null }],
    ["state=done:msg=T0s", { message: "OK" }],
    [`state=done:title=${base64("Build")}`, { message: "Build" }],
    [`state=done:msg=${base64("x".repeat(2048))}`, { state: "done" }],
  ])("is read leniently (%#)", (body, status) => expect(statusOf(body)).toMatchObject(status))

  it.each([
    ["no state", "progress=3"],
    ["an unknown state", "state=asleep"],
    ["bad base64", "state=done:msg=T"],
    ["bad UTF-8", "state=done:msg=/w=="],
    ["an escape in its text", `state=done:msg=${base64("\x1b[2J")}`],
    ["a C1 control in its text", `state=done:msg=${base64("\x9b2J")}`],
    ["a long message", `state=done:msg=${base64("x".repeat(2049))}`],
    ["a long title", `state=done:title=${base64("x".repeat(193))}`],
    ["a long id", `state=blocked:id=${Array(5).fill("x".repeat(30)).join("/")}`],
    ["a deep id", "state=blocked:id=a/b/c/d/e/f/g/h/i"],
    ["an id with an empty part", "state=blocked:id=a//b"],
    ["too many bytes", `state=done:pad=${"x".repeat(4096)}`],
  ])("is dropped whole for %s", (_, body) => expect(statusOf("state=working", body).state).toBe("working"))

  it("is not missed among lines that are never drawn", () => {
    const flood = "a line of a flood\r\n".repeat(50_000)
    expect(feed(flood + osc("state=error") + flood, 65_536).status.state).toBe("error")
  })
})

it("the query is answered once, an echo of the answer is not, and no viewer is asked", () => {
  const { answers } = feed(osc("?"))
  expect(answers).toEqual([osc("?:states=idle,working,done,blocked,error:kinds=permission,question,auth")])
  expect(feed(answers[0]).answers).toEqual([])
  expect(`${Buffer.from(makeQueryFilter().push(Buffer.from(osc("?") + osc("state=done"))))}`).toBe(osc("state=done"))
})

describe("records", () => {
  it("are replaced whole", () => expect(statusOf("state=working:progress=5", "state=working").progress).toBeNull())

  it("are summed up by the root, unless a part is blocked", () => {
    expect(statusOf("state=done", "state=working:id=a").state).toBe("done")
    expect(statusOf("state=blocked:id=a/b", "state=working").state).toBe("blocked")
    expect(statusOf("state=working:id=a", "state=done:id=b").state).toBe("working")
  })

  it("are cleared with those beneath them, and no others", () => {
    const parts = ["state=blocked:id=a/b", "state=done:id=ab"]
    expect(statusOf(...parts, "state=clear:id=a").state).toBe("done")
    expect(statusOf(...parts, "state=idle", "state=clear")).toBeUndefined()
  })

  it("number 256 at most, and the stalest goes", () => {
    const others = (count) => Array.from({ length: count }, (_, n) => `state=idle:id=n${n}`)
    expect(statusOf("state=blocked:id=a", ...others(255)).state).toBe("blocked")
    expect(statusOf("state=blocked:id=a", ...others(256)).state).toBe("idle")
  })

  it("outlast a shell's prompt only if they are results, and never a full reset", () => {
    const output = osc("state=blocked") + osc("state=error:id=a")
    expect(feed(`${output}\x1b]133;A\x07`).status.state).toBe("error")
    expect(feed(`${output}\x1bc`).status).toBeUndefined()
  })
})

it.each([
  ["1;40", { state: "working", progress: 40 }],
  ["1;400", { state: "working", progress: 100 }],
  ["2", { state: "error", progress: null }],
  ["3;", { state: "working", progress: null }],
  ["4;9", { state: "working", progress: 9 }],
  ["7;9", { progress: 1 }],
  ["0;0", undefined],
])("the progress bar 9;4;%s", (body, status) =>
  expect(feed(`\x1b]9;4;1;1\x07\x1b]9;4;${body}\x07`).status).toEqual(status && expect.objectContaining(status)),
)
