// `<Terminal>` in Ink apps that use the built packages.
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { makeCli, openTerminal } from "../../support/cli.ts"
import { tempFolder } from "../../support/system.ts"

const cwd = join(import.meta.dirname, "../../../examples")

/** Runs Node in a terminal that stays open afterwards. Ink draws nothing if `CI` is set. */
const run = (args, { CI: _ci, ...baseEnv }) =>
  openTerminal({
    command: "sh",
    args: ["-c", '"$@"; echo "code $?"; exec cat', "sh", process.execPath, ...args],
    cwd,
    baseEnv,
  })

it("fits two shells side by side, with colours, wide characters and the cursor, and splits keys at the app's key", async () => {
  const ENV = join(tempFolder(), "shrc")
  writeFileSync(ENV, "PS1='> '")
  const app = await run(["two-terminals.js"], { ...process.env, SHELL: "/bin/sh", ENV })
  await expect.poll(app.text).toMatch(/│> +││> +│/)
  // The second command takes two rows. Its output has a curly underline, and an emoji in the last column.
  await app.type("stty size\r\x0fprintf '\\033[4:3;31m%s\\033[m%43s\\342\\235\\244\\357\\270\\217\\n' 日本 ''\r")
  await expect.poll(app.text).toMatch(/│27 48 {43}││.*\n.*││日本 {43}❤│/)
  await expect.poll(async () => (await app.screen()).cursor).toMatchObject({ x: 53, y: 4, visible: true })
  expect((await app.screen({ cells: true })).cells[3][51]).toMatchObject({ text: "日", fg: 1, underline: true })

  await app.resize(80, 20)
  await expect.poll(app.text).toMatch(/^╭─{38}╮╭─{38}╮\n/)
  await app.type(`\x0funtil [ "$(stty size)" = "17 38" ]; do :; done; echo fits$?\r`)
  await app.shows("│fits0")
  await app.type("exit\r")
  const untouched = { modes: { alternateScreen: false, bracketedPaste: false }, cursor: { visible: true } }
  expect(await app.shows("code 0")).toMatchObject(untouched)
})

/** A program in the daemon that prints, as JSON, what it reads up to each full stop, and exits at an exclamation mark. */
const reporter = String.raw`
  let read = ""
  process.stdin.setRawMode(true).setEncoding("utf8").on("data", (text) => {
    read += text
    if (read.endsWith("!")) process.stdout.write("last words", () => process.exit(3))
    if (read.endsWith(".")) console.log(JSON.stringify(read).replaceAll("\\u001b", "^[")), (read = "")
  })
  console.log("\x1b[?1h\x1b[?2004h\x1b[>4;2mready")`

/** Ctrl-O mounts and unmounts the terminal. The app lists the other keys that it gets. */
const togglingApp = `
  import { connect } from "@ptyard/core/promise"
  import { Terminal } from "@ptyard/dashboard"
  import { Box, render, Text, useInput } from "ink"
  import { createElement as h, useState } from "react"

  const daemon = await connect()
  const session = await daemon.get("reporter")
  const App = () => {
    const [isShown, setShown] = useState(true)
    const [log, setLog] = useState("")
    const note = (text) => setLog((before) => before + text)
    useInput((input, key) => (key.ctrl && input === "o" ? setShown((was) => !was) : note(key.escape ? "Esc" : input)))
    const onExit = ({ exitCode }) => note("exit " + exitCode)
    const terminal = h(Terminal, { session, focused: true, appKeys: ["C-o"], onExit })
    return h(Box, { flexDirection: "column" }, h(Text, null, "app got [" + log + "]"), isShown && terminal)
  }
  await render(h(App)).waitUntilExit()
  await daemon.close()`

it("gives every key to the program alone, lets go at the unmount, and tells of the exit", async () => {
  const cli = makeCli()
  await cli.ok("start", "-n", "reporter", "--size", "60x10", "--", process.execPath, "-e", reporter)
  const size = async () => {
    const [{ cols, rows }] = JSON.parse(await cli.ok("ls", "--json"))
    return `${cols}x${rows}`
  }
  const app = await run(["--input-type=module", "-e", togglingApp], cli.env)
  await app.shows("ready")
  await expect.poll(async () => (await app.screen()).modes).toMatchObject({ bracketedPaste: true, modifyOtherKeys: 2 })
  expect(await size()).toBe("100x24")

  await app.type("é\x03\t\x1b[A\x1bx\x1b[99~\x1b[200~a\x0f\x1b[Ab\x1b[201~\x1b")
  await app.type(".")
  await app.shows(String.raw`"é\u0003\t^[OA^[x^[[99~^[[200~a\u000f^[[Ab^[[201~^[."`)

  // Ctrl-O, as a terminal sends it under modifyOtherKeys.
  await app.type("1\x1b[27;5;111~2")
  expect(await app.shows("app got [2]")).toMatchObject({ text: "app got [2]" })
  await expect.poll(async () => (await app.screen()).modes).toMatchObject({ bracketedPaste: false, modifyOtherKeys: 0 })
  await expect.poll(size).toBe("60x10")

  await app.type("\x0f")
  await app.shows("ready")
  await app.type("3.")
  const { text } = await app.shows(`"13."`)
  await expect.poll(async () => (await app.screen()).cursor).toMatchObject({ x: 0, y: text.split("\n").length })
  await app.type("!")
  expect((await app.shows("app got [2exit 3]")).text).toContain("last words")
  await expect.poll(async () => (await app.screen()).modes.bracketedPaste).toBe(false)
  await app.type("\x03")
  await app.shows("code 0")
})
