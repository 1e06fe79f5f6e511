import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { writeFileSync } from "node:fs"
import { eventually, runOn, sh, shows } from "../../support/layers.ts"
import { hasProgram, tempFolder } from "../../support/system.ts"
import { Session } from "../../../packages/core/src/client/session.ts"
import { LocalSessions } from "../../../packages/core/src/local.ts"

// Each command says BEGUN, waits for a file, and prints the DONE that its own text holds too.
const shell = (gate) => `echo BEG''UN; sh -c 'until [ -e ${gate} ]; do sleep .02; done'; echo DONE`
const python = (gate) =>
  `import os, time; print("BEG" + "UN"); _ = any(time.sleep(.02) for _ in iter(lambda: os.path.exists("${gate}"), True)); print("DONE")`
const node = (gate) =>
  `console.log("BEG" + "UN"); while (!fs.existsSync("${gate}")) child_process.execSync("sleep .02"); console.log("DONE")`

const programs = [
  { command: "sh", args: ["-i"], prompt: "ready$", line: shell },
  { command: "bash", args: ["--norc"], prompt: "ready$", line: shell },
  { command: "zsh", args: ["-f"], prompt: "ready$", line: shell },
  { command: "fish", args: ["-N", "-C", "function fish_prompt; printf 'ready$ '; end"], prompt: "ready$", line: shell },
  { command: "python3", args: ["-q"], prompt: ">>>", line: python },
  { command: "node", args: [], prompt: "\n>", line: node },
]

describe.each(programs)("a wait in $command", ({ command, args, prompt, line }) => {
  it("matches a command's output and never its echo", ({ skip }) => {
    if (!hasProgram(command)) skip(`${command} is not installed`)
    const cwd = tempFolder()
    return runOn(LocalSessions.layer, function* () {
      const env = { PS1: "ready$ ", XDG_CONFIG_HOME: cwd, XDG_DATA_HOME: cwd, HISTFILE: "", NODE_REPL_HISTORY: "" }
      const session = yield* Session.spawn({ command, args, cwd, env, size: { cols: 47, rows: 30 } })
      const ways = {
        ahead: (text) => session.send(text, { enter: true }),
        atPrompt: (text) => session.send(text, { enter: true }),
        enterLater: (text) => Effect.andThen(session.send(text), session.keys("Enter")),
        inPieces: (text) =>
          Effect.all([session.send(text.slice(0, -4)), session.send(text.slice(-4), { enter: true })]),
        pasted: (text) => session.send(text, { paste: true, enter: true }),
      }
      for (const [way, type] of Object.entries(ways)) {
        yield* type(line(way))
        const begun = yield* session.waitFor({ text: "BEGUN" })
        const early = yield* Effect.result(session.waitForAny([{ text: "DONE" }, { regex: /D.NE/ }], { timeout: 0 }))
        expect(early, `${way}:\n${(yield* session.screen).text}`).toMatchObject({ failure: { reason: "timeout" } })
        writeFileSync(`${cwd}/${way}`, "")
        expect((yield* session.waitFor({ text: "DONE" })).offset).toBeGreaterThan(begun.offset)
        yield* eventually(session.screen, ({ text }) => text.endsWith(prompt))
      }
    })
  })
})

describe("input that a program prints again", () => {
  it.each([
    ["cat", "echo up; cat", "hello"],
    ["cat without echo", "stty -echo; echo up; cat", "hello"],
    ["a script", 'echo up; read x; echo "got: $x"; cat', "hello"],
    ["a script with a line editor", `bash -c 'read -ep "up: " x; echo "got: $x"; cat'`, "hello"],
  ])("matches from %s, once it is submitted", (_, script, text) =>
    runOn(LocalSessions.layer, function* () {
      const session = yield* Session.spawn(sh(script))
      yield* shows(session, "up")
      yield* session.send(text)
      if (!script.includes("-echo")) yield* shows(session, text)
      expect(yield* Effect.flip(session.waitFor({ text, timeout: 0 }))).toMatchObject({ reason: "timeout" })
      yield* session.keys("Enter")
      expect(yield* session.waitFor({ text })).toMatchObject({ text })
    }),
  )
})

it("a command that bash recalls from its history file is echo", ({ skip }) => {
  if (!hasProgram("bash")) skip("bash is not installed")
  const cwd = tempFolder()
  writeFileSync(`${cwd}/history`, `${shell("gate")}\n`)
  return runOn(LocalSessions.layer, function* () {
    const env = { PS1: "ready$ ", HISTFILE: "history" }
    const bash = yield* Session.spawn({ command: "bash", args: ["--norc"], cwd, env, size: { cols: 47, rows: 30 } })
    yield* bash.waitFor({ text: "ready$ " })
    yield* bash.keys("Up", "Enter")
    yield* bash.waitFor({ text: "BEGUN" })
    expect(yield* Effect.flip(bash.waitFor({ text: "DONE", timeout: 0 }))).toMatchObject({ reason: "timeout" })
    writeFileSync(`${cwd}/gate`, "")
    yield* bash.waitFor({ text: "DONE" })
  })
})

it("a line that was sent with Enter is not continued by the next", () =>
  runOn(LocalSessions.layer, function* () {
    const session = yield* Session.spawn(sh("exec cat"))
    for (const text of ["42", "42", "42"]) {
      yield* session.send(text, { enter: true })
      expect(yield* session.waitFor({ text })).toMatchObject({ text })
    }
  }))

it("a wait in vim sees its messages and not the typing", ({ skip }) => {
  if (!hasProgram("vim")) skip("vim is not installed")
  return runOn(LocalSessions.layer, function* () {
    const vim = yield* Session.spawn({
      command: "vim",
      args: ["-N", "-u", "NONE", "-i", "NONE", "-n", "a.txt"],
      cwd: tempFolder(),
    })
    yield* vim.waitFor({ text: "a.txt" })
    yield* vim.keys("i")
    yield* vim.send("nothing is written yet")
    yield* shows(vim, "written yet")
    expect(yield* Effect.flip(vim.waitFor({ text: "written", timeout: 0 }))).toMatchObject({ reason: "timeout" })
    yield* vim.keys("Escape", ":", "w", "Enter")
    expect((yield* vim.waitFor({ regex: /(\d+)[BC] written/ })).groups).toEqual(["23"])
  })
})
