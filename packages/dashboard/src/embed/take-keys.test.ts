import { parseDetachKey } from "@ptyard/core/internal/terminal"
import { PassThrough } from "node:stream"
import { expect, it, onTestFinished } from "vitest"
import { takeKeys } from "./take-keys.ts"

/** A stdin that Ink reads, as it does, and that a terminal then takes. */
const open = (...names) => {
  const stdin = new PassThrough({ encoding: "utf8" })
  const got = { program: "", app: "" }
  const ink = () => {
    for (let chunk; (chunk = stdin.read()) !== null;) got.app += chunk
  }
  stdin.on("readable", ink)
  const type = (bytes) => (got.program += bytes)
  const release = takeKeys(stdin, { appKeys: names.map(parseDetachKey), modes: () => undefined, type, onAppKey() {} })
  onTestFinished(release)
  return { stdin, got, ink, release }
}

it.for([
  [[], { program: "\x1b", app: "" }],
  [["Escape"], { program: "", app: "\x1b" }],
])("passes on a lone Escape, when the app keeps %j", async ([names, expected]) => {
  const { stdin, got } = open(...names)
  stdin.write("\x1b")
  await expect.poll(() => got).toEqual(expected)
})

it("does not take an arrow or Alt with a key for the app's Escape", async () => {
  const { stdin, got } = open("Escape")
  stdin.write("\x1b[A\x1bx")
  await expect.poll(() => got).toEqual({ program: "\x1b[A\x1bx", app: "" })
})

it("leaves out the brackets of a paste for a program that has not asked for them", async () => {
  const { stdin, got } = open("Tab")
  stdin.write("\x1b[200~a\tb\x1b[201~")
  await expect.poll(() => got).toEqual({ program: "a\tb", app: "" })
})

it("does not read while Ink does not, and reads before Ink again afterwards", async () => {
  const { stdin, got, ink, release } = open()
  stdin.off("readable", ink)
  expect(stdin.listenerCount("readable")).toBe(0)
  stdin.on("readable", ink).write("a")
  await expect.poll(() => got).toEqual({ program: "a", app: "" })
  release()
  stdin.write("b")
  await expect.poll(() => got).toEqual({ program: "a", app: "b" })
})
