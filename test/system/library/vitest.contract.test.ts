import { it } from "@effect/vitest"
import { Session } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { getByText, homeOf, spawn, test, withColors } from "@ptyard/core/vitest"
import * as Effect from "effect/Effect"
import { writeFileSync } from "node:fs"
import { expect, vi } from "vitest"
import { hasProgram } from "../../support/system.ts"

const brief = { timeout: 30 }
const sh = (script, size = { cols: 40, rows: 6 }) => ({ command: "sh", args: ["-c", script], size })
const printing = (text, size) => sh(`printf '${text}'; read x`, size)

/** Turns the given mouse modes on, shows `text`, and prints the first `count` bytes of input in hex. */
const reporting = (modes, text, count, size) =>
  sh(
    String.raw`stty raw -echo; printf '\033[?${modes}h${text}\r\n'; echo got $(head -c ${count} | od -An -tx1 | tr -d ' \n').; read x`,
    size,
  )
const got = (bytes) => `got ${Buffer.from(bytes, "latin1").toString("hex")}.`

test("programs get a clean environment, and a test can add to it", async ({ launch, home, onTestFinished }) => {
  onTestFinished(() => vi.unstubAllEnvs())
  for (const name of ["CI", "NO_COLOR", "MY_TOKEN"]) vi.stubEnv(name, "true")
  const script = 'echo "[$CI$NO_COLOR$MY_TOKEN] $(locale charmap) [$(ls -A ~)] $HOME."'
  await expect(await launch(sh(script))).toShow(`[] UTF-8 [] ${home}.`)
  await expect(await launch({ ...sh('echo "$CI $HOME."'), env: { CI: "1", HOME: "/" } })).toShow("1 /.")

  const app = `import { render, Text } from "ink"; import { createElement } from "react"
    render(createElement(Text, { color: "green" }, "Hello")); setInterval(() => {}, 1000)`
  const cwd = `${import.meta.dirname}/../../../packages/dashboard`
  const ink = await launch({ command: process.execPath, args: ["--input-type=module", "-e", app], cwd })
  await expect(ink.getByText("Hello")).toHaveStyle({ fg: "green" })
})

test("a locator is strict about several matches, and one can be chosen", async ({ launch }) => {
  const app = await launch(printing(String.raw`\033[31mok\033[m \033[1;32mok\033[m end`))
  const ok = app.getByText("ok")
  await expect(ok).toHaveCount(2)
  await expect(expect(ok).toBeVisible()).rejects.toThrow("shown 2 times, at { x: 0, y: 0 }, { x: 3, y: 0 }")
  await expect(expect(ok).not.toHaveStyle({ fg: "blue" })).rejects.toThrow("shown 2 times")
  await expect(expect(ok).not.toBeVisible(brief)).rejects.toThrow("still shows")
  await expect(expect(ok).toHaveCount(1, brief)).rejects.toThrow("is 2 instead of 1")
  await expect(ok.first()).toHaveStyle({ fg: "red", bold: false })
  await expect(ok.last()).toHaveStyle({ fg: 2, bg: "default", bold: true })
  await expect(ok.nth(2)).not.toBeVisible()
})

test("toHaveStyle takes names, numbers and hex, and never passes by mistake", async ({ launch }) => {
  const app = await launch(printing(String.raw`\033[91ma \033[38;5;196mb \033[0;48;2;0;170;255mc\033[m.`))
  const styleOf = (text) => expect(app.getByText(text))
  await expect(app).toShow("c.")
  await styleOf("a").toHaveStyle({ fg: "redBright" })
  await styleOf("a").not.toHaveStyle({ fg: "red" })
  await styleOf("b").toHaveStyle({ fg: 196 })
  await styleOf("b").toHaveStyle({ fg: "#FF0000" })
  await styleOf("c").toHaveStyle({ bg: "#0af" })
  await expect(styleOf("a b").toHaveStyle({ fg: 9 }, brief)).rejects.toThrow("is redBright, then color 196")
  await expect(styleOf("z").not.toHaveStyle({ fg: 9 }, brief)).rejects.toThrow('does not show "z"')
  await expect(styleOf("a").not.toHaveStyle({ fg: "gren" })).rejects.toThrow('did you mean "green"')
  await expect(styleOf("a").toHaveStyle({ color: "red" })).rejects.toThrow('a style has no "color"')
  await expect(styleOf("a").toHaveStyle({})).rejects.toThrow("takes a style")
})

test("the scrollback is searched only when asked", async ({ launch }) => {
  const app = await launch(sh(String.raw`printf '\033[31mfirst\033[m\n'; seq 20`))
  await expect(app).toExitWith(0)
  await expect(expect(app).toShow("first")).rejects.toThrow("the program has exited with code 0")
  await expect(app).toShow(/^first$/, { scrollback: true })
  await expect(app.getByText("first", { scrollback: true })).toHaveStyle({ fg: "red" })
})

test("a snapshot with colours tells red from green", async ({ launch }) => {
  const screenIn = async (color) => {
    const app = await launch(
      sh(String.raw`printf '日本 \033[${color}mall done\033[m\n\033[1;44m a \033[m \033[1;44mb'`),
    )
    await expect(app).toExitWith(0)
    return withColors(await app.screen())
  }
  expect(await screenIn(31)).toMatchInlineSnapshot(`
    ┌── 40x6
    │ 日本 all done
    ·      ^^^^^^^^ red
    │  a  b
    · ^^^ on blue bold
    ·     ^ on blue bold
    └──
  `)
  expect(await screenIn(32)).toMatchInlineSnapshot(`
    ┌── 40x6
    │ 日本 all done
    ·      ^^^^^^^^ green
    │  a  b
    · ^^^ on blue bold
    ·     ^ on blue bold
    └──
  `)
})

test.for([
  ["9", "\x1b[M &!"],
  ["1000", "\x1b[M &!\x1b[M#&!"],
  ["1002;1006", "\x1b[<0;6;1M\x1b[<0;6;1m"],
  ["1003;1016", "\x1b[<0;41;1M\x1b[<0;41;1m"],
])("a click after wide characters is reported as modes %s ask", async ([modes, report], { launch }) => {
  const app = await launch(reporting(modes, "日本 Save", report.length))
  await app.getByText("Save").click()
  await expect(app).toShow(got(report))
})

test("a click past column 95 is sent as bytes, and later waits start from it", async ({ launch }) => {
  const app = await launch(reporting("9", "Save", 6, { cols: 240, rows: 6 }))
  await app.waitFor({ text: "Save" })
  await expect(app.click({ x: 230, y: 0 })).rejects.toThrow("reaches only 223 columns")
  await app.click({ x: 200, y: 1 }, { button: "right" })
  await app.waitFor({ text: got('\x1b[M"\xe9"') })
  await expect(app.waitFor({ text: "Save" }, brief)).rejects.toThrow("timed out")
})

test("a click that cannot be made says why", async ({ launch }) => {
  const app = await launch(sh(String.raw`printf 'a Save Save'; read x; printf '\033[?1000hon'; read x`))
  await expect(app).toShow("Save Save")
  await expect(app.click("a S", brief)).rejects.toThrow(/has not asked for the mouse\n[^]*│ a Save/)
  await app.keys("Enter")
  await expect(app).toShow("on")
  await expect(app.click("Quit", brief)).rejects.toThrow("the screen does not show it")
  await expect(app.click("Save")).rejects.toThrow("shown 2 times")
  await expect(app.click({ x: 40, y: 0 })).rejects.toThrow("outside the screen of 40x6")
  await expect(app.click("")).rejects.toMatchObject({ _tag: "InvalidRequest" })
  await app.stop()
  await expect(app.click("Quit")).rejects.toThrow("the program has ended")
})

test.skipIf(!hasProgram("vim"))("a click moves vim's cursor", async ({ launch, home }) => {
  writeFileSync(`${home}/notes`, "one two\n日本語 two three\n")
  const vim = await launch({ command: "vim", args: ["--clean", "-c", "set mouse=a", "notes"], cwd: home })
  await expect(vim).toShow("two three")
  await vim.getByText("two").last().click()
  await vim.send("dw")
  await expect(vim).toShow("one two\n日本語 three")
})

test.skipIf(!hasProgram("htop"))("clicks open htop's setup, and quit htop", async ({ launch }) => {
  const htop = await launch({ command: "htop", args: ["--readonly", "--pid", `${process.pid}`] })
  await htop.getByText("Setup").click()
  await expect(htop).toShow("Display options")
  await htop.getByText("Done").click()
  await htop.getByText("Quit").click()
  await expect(htop).toExitWith(0)
})

it.live("the matchers take any Effect session", () =>
  Effect.gen(function* () {
    const session = yield* Session.spawn(sh("echo ready; read x; exit 3"))
    yield* expect(session).toShow("ready", { timeout: 60_000 })
    yield* expect(getByText(session, "ready")).toBeVisible()
    const outcome = yield* Effect.exit(
      Effect.gen(function* () {
        yield* expect(session).toExitWith(3, brief)
      }),
    )
    expect(String(outcome)).toMatch(/timed out[^]*│ ready/)
    yield* session.keys("Enter")
    yield* expect(session).toExitWith(3, { timeout: 60_000 })
  }).pipe(Effect.provide(LocalSessions.layer)),
)

it.live("spawn gives the fixture to an Effect test", (context) =>
  Effect.gen(function* () {
    const app = yield* spawn(context, reporting("9", "Save", 6))
    yield* app.getByText("Save").click()
    yield* expect(app).toShow(got("\x1b[M !!"))
    yield* expect(yield* spawn(context, sh("echo $HOME"))).toShow(homeOf(context))
  }),
)
