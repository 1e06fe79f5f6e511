// The page's main jobs in Firefox and WebKit. The rest of its tests run in Chromium, with `npm test`.
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { startRelay } from "../support/browser.js"
import { shareDaemon } from "../support/cli.ts"
import { startServe } from "../support/http.ts"
import { isInSight, keyboardPlace } from "../support/in-sight.js"
import { browsers, keys, launch } from "./webdriver.js"

const sharedCli = shareDaemon()

describe.each(Object.keys(browsers))("the page in %s", (name) => {
  let browser
  beforeAll(async () => {
    browser = await launch(browsers[name])
  })
  afterAll(() => browser?.close())

  const sees = (text, selector = ".xterm-rows > div") =>
    expect.poll(() => browser.evaluate(isInSight, [selector, text]), { message: `${selector} ${text}` }).toBe(true)
  const keyboard = () => expect.poll(() => browser.evaluate(keyboardPlace))
  const saveScreenshot = async (scene) => {
    const folder = process.env.SCREENSHOTS
    if (folder) writeFileSync(join(folder, `${name}-${scene}.png`), await browser.screenshot())
  }

  /** Opens the page on a session for each script, through a link that can be cut. */
  const open = async (width, scripts) => {
    const api = await startServe(sharedCli())
    for (const [session, script] of Object.entries(scripts)) await api.sh(script, { name: session })
    const relay = await startRelay(api.url)
    onTestFinished(relay.close)
    await browser.resize(width, 800)
    await browser.goto(`${relay.url}/#token=${api.token}`)
    await sees("Connected", "#link")
    return { api, relay }
  }

  it("types, interrupts a flood, searches the log, stops, and opens a shell", async () => {
    const script =
      "echo needle; seq 200; trap 'echo; echo interrupted; exec cat' INT; read x; echo \"<$x>\"; read x; yes"
    const { api } = await open(1200, { one: script })
    await sees("200")
    await keyboard().toBe("terminal")
    await browser.type("hello\n")
    await sees("<hello>")
    await saveScreenshot("desktop")

    await browser.click("#open-log")
    await keyboard().toBe("find")
    await browser.type("needle\n")
    await sees("1 line has it", "#found")
    await browser.click("button.line")
    await sees("Around line 1.", "#found")
    await saveScreenshot("log")
    await browser.click("#close-log")
    await keyboard().toBe("terminal")

    await browser.type("\n")
    await api.shows("one", "y\ny\ny")
    await browser.chord(keys.Control, "c")
    await sees("interrupted")

    await browser.click("#stop")
    expect(await browser.confirm()).toBe("Stop one?")
    await sees("stopped", "#state")
    await keyboard().toBe("terminal")

    await browser.click("#new")
    await sees("sh", "#name")
    await keyboard().toBe("terminal")
    await browser.type("expr 7000 + 42\n")
    await sees("7042")
  })

  it("gives the keys for a removed session to nobody", async () => {
    const { api } = await open(820, { one: "echo one; exec cat", two: "echo two; exec cat" })
    await sees("one")
    for (const id of ["name", "remove"]) await sees("", `#${id}`)
    await browser.type("cat da")
    await sees("cat da")
    await api.ok("DELETE", "/pty/one")
    await sees("Keys go nowhere", "#discard")
    await browser.type(`${keys.Tab}\nrm data.txt\n`)
    await keyboard().toBe("discard")
    await browser.chord(keys.Control, "\\")
    await keyboard().toBe("two")
    await browser.click("nav button")
    await browser.type("meant")
    await sees("meant")
    expect((await api.ok("GET", "/pty/two/screen")).text).toBe("two\nmeant")
  })

  it("in a narrow window, shows the last row, also in a hold, and goes back to the list", async () => {
    const { api, relay } = await open(500, {
      one: "seq 200; printf 'last> '; exec cat",
      ask: "printf 'Deploy? [y/N] '; read answer",
    })
    await browser.click("nav button")
    await sees("last>")
    await sees("!1", "#back")
    await browser.type("rm -r")
    await sees("last> rm -r")
    relay.stalled(true)
    relay.cut()
    await sees("Typing is off", "#trouble")
    await browser.type(" x")
    await sees("Check the screen", "#held")
    await sees("last> rm -r")
    await saveScreenshot("narrow")
    relay.stalled(false)
    await expect.poll(() => browser.evaluate(() => document.querySelector("#resume").disabled)).toBe(false)
    await browser.click("#resume")
    await browser.type("f")
    await sees("last> rm -rf")
    expect((await api.ok("GET", "/pty/one/screen")).text).toMatch(/last> rm -rf$/)
    await browser.back()
    await sees("Deploy?", "nav button")
  })
})
