import { describe, expect, it, onTestFinished } from "vitest"
import { desktop, phone, startRelay } from "../../support/browser.js"
import { shareDaemon } from "../../support/cli.ts"
import { startServe } from "../../support/http.ts"
import { hasBrowser, linkOf, shareBrowser } from "../../support/page.ts"

const sharedCli = shareDaemon()

describe.skipIf(!hasBrowser)("the page does nothing that was not meant", () => {
  const visit = shareBrowser()

  it("gives the keys to nobody after a removal, and opens one shell for a double click", async () => {
    const api = await startServe(sharedCli())
    for (const name of ["one", "two"]) await api.sh(`echo ${name}; exec cat`, { name })
    const { page, shows, names, button } = await visit(linkOf(api))
    await shows("one")
    page.on("dialog", (dialog) => dialog.accept())
    await button("Remove").click()
    await shows("two")
    await page.keyboard.type("ls \n")
    await button("New shell").dblclick()
    await shows("sh", "#name")
    await page.keyboard.type("echo $((6 * 7))\n")
    await shows("42")
    await names().toEqual(["two", "sh"])
    expect((await api.ok("GET", "/pty/two/screen")).text).toBe("two")
  })

  it("gives the keys to nobody when the session in the address is not there", async () => {
    const api = await startServe(sharedCli())
    await api.sh("echo other; exec cat")
    const { page, shows } = await visit(linkOf(api))
    await shows("other")
    await page.evaluate(() => history.replaceState(null, "", "#pty_0123456789abcdef"))
    await page.reload()
    await shows("other")
    await page.keyboard.type("stray")
    await page.locator("nav button").click()
    await page.keyboard.type("meant")
    await shows("meant")
    expect(await page.locator(".xterm-rows").innerText()).not.toContain("stray")
  })

  it.each(["cut", "stalled"])("holds typing after a link that was %s, and types none of it later", async (fault) => {
    const api = await startServe(sharedCli())
    const id = await api.sh("echo ready; exec cat")
    const relay = await startRelay(api.url)
    onTestFinished(relay.close)
    const { page, shows, button } = await visit(linkOf({ ...api, url: relay.url }))
    await shows("ready")
    await page.keyboard.type("echo AAAA")
    await shows("echo AAAA")
    relay.stalled(true)
    await page.keyboard.type(" BB")
    if (fault === "cut") relay.cut()
    await shows("Not connected", "#link")
    await page.locator("#held").waitFor()
    await page.keyboard.type("BB C")
    relay.stalled(false)
    await shows(/^Connected/, "#link")
    await page.keyboard.type("CCC\n")
    await button("Resume typing").click()
    await page.keyboard.type("!")
    await shows("!")
    expect((await api.ok("GET", `/pty/${id}/screen`)).text).toMatch(/^ready\necho AAAA( BB)?!$/)
  })

  it("stops a program from the seventh tab, and shows that it is doing so", async () => {
    const api = await startServe(sharedCli())
    await api.sh("trap 'echo ending; read x; exit' TERM HUP; echo ready; while :; do sleep 0.1; done", { name: "slow" })
    const { page, shows, button } = await visit(linkOf(api))
    for (let tab = 0; tab < 6; tab++) {
      const other = await page.context().newPage()
      await other.goto(linkOf(api))
      await other.locator(".xterm-rows", { hasText: "ready" }).waitFor()
    }
    page.on("dialog", (dialog) => dialog.accept())
    await page.bringToFront()
    await button("Stop").click()
    await shows("Stopping…", "#stop")
    await api.shows("slow", "ending")
    await api.call("POST", "/pty/slow/keys", { keys: ["Enter"] })
    await shows("stopped", "#state")
  })

  it("copies a selection, pastes, interrupts without one, and lets the keyboard leave", async () => {
    const api = await startServe(sharedCli())
    await api.sh("trap 'echo interrupted' INT; echo word; while :; do cat; done")
    const { page, shows } = await visit(linkOf(api), { ...desktop, permissions: ["clipboard-read", "clipboard-write"] })
    await shows("word")
    for (const [copy, pasted] of [
      ["Control+c", "word word"],
      ["Control+Shift+C", "word word word"],
    ]) {
      await page.evaluate(() => navigator.clipboard.writeText(""))
      await page.locator(".xterm-screen").dblclick({ position: { x: 10, y: 8 } })
      for (const key of [copy, "Control+v", "Space"]) await page.keyboard.press(key)
      await expect
        .poll(() =>
          page
            .locator(".xterm-rows")
            .innerText()
            .then((text) => text.replace(/\s+/g, " ").trim()),
        )
        .toBe(pasted)
    }
    await page.keyboard.press("Control+c")
    await shows("interrupted")
    await page.keyboard.press("Control+\\")
    expect(await page.evaluate(() => document.activeElement.matches("nav button"))).toBe(true)
  })
})

describe.skipIf(!hasBrowser)("on a phone", () => {
  const visit = shareBrowser()

  const swipe = async (page, from, to) => {
    const cdp = await page.context().newCDPSession(page)
    const touch = (type, y) => cdp.send("Input.dispatchTouchEvent", { type, touchPoints: y ? [{ x: 200, y }] : [] })
    await touch("touchStart", from)
    for (let step = 1; step <= 10; step++) await touch("touchMove", from + ((to - from) * step) / 10)
    await touch("touchEnd")
  }
  const lowest = (page) =>
    page.locator("button:visible").evaluateAll((all) => Math.min(...all.map((each) => each.offsetHeight)))

  it("lists many sessions, and has buttons for the keys that its keyboard lacks", async () => {
    const api = await startServe(sharedCli())
    await api.sh("stty raw -echo; printf 'go '; exec cat -vT", { name: "keys" })
    for (let n = 0; n < 9; n++) await api.sh("cat")
    const { page, shows, button, names, errors } = await visit(linkOf(api), phone)
    await names().toHaveLength(10)
    const last = await page.locator("nav button").last().boundingBox()
    expect(last.y + last.height).toBeLessThan(800)
    expect(await lowest(page)).toBeGreaterThanOrEqual(44)

    await page.locator("nav button", { hasText: /^keys/ }).tap()
    await shows("go")
    expect(await lowest(page)).toBeGreaterThanOrEqual(44)
    for (const name of ["Esc", "Tab", "Up", "Ctrl-C", "Ctrl"]) await button(name).tap()
    await page.keyboard.insertText("d")
    await page.keyboard.insertText("d")
    await shows("go ^[^I^[[A^C^Dd")
    await page.goBack()
    await page.locator("nav").waitFor()
    expect(errors).toEqual([])
  })

  it("scrolls history and a pager by a swipe, and wraps an ended session to the screen", async () => {
    const api = await startServe(sharedCli())
    const ended = await api.sh("seq 200; printf '%070d END' 0")
    await api.exited(ended)
    const pager = await api.sh("seq 200 | less", { env: { LESS: "" } })
    const { page, shows } = await visit(linkOf(api), phone)
    const top = () => page.locator(".xterm-rows > div").first().innerText().then(Number)

    await page.goto(`${api.url}/#${ended}`)
    await shows("END")
    await expect.poll(() => page.locator("#terminal").evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0)
    await shows("END")
    const before = await top()
    await swipe(page, 250, 550)
    await expect.poll(top).toBeLessThan(before - 15)

    await page.goto(`${api.url}/#${pager}`)
    await expect.poll(top).toBe(1)
    await swipe(page, 550, 250)
    await expect.poll(top).toBeGreaterThan(15)
  })
})
