import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { desktop, phone, startRelay, tablet } from "../../support/browser.js"
import { shareDaemon } from "../../support/cli.ts"
import { startServe } from "../../support/http.ts"
import { hasBrowser, linkOf, shareBrowser } from "../../support/page.ts"

const sharedCli = shareDaemon()

describe.skipIf(!hasBrowser)("the page shows what it says it shows", () => {
  const visit = shareBrowser()
  const devices = { desktop, "window of 730 pixels": { viewport: { width: 730, height: 640 } }, tablet, phone }

  it.each(Object.keys(devices))("on a %s: the last row, the bar, and the rows to check in a hold", async (name) => {
    const api = await startServe(sharedCli())
    await api.sh("seq 200; printf 'last> '; exec cat", { name: "a-name-of-some-length" })
    await api.sh("printf 'first> '; exec cat", { name: "top" })
    await api.shows("a-name-of-some-length", "last>")
    const relay = await startRelay(api.url)
    onTestFinished(relay.close)
    const tab = await visit(linkOf({ ...api, url: relay.url }), devices[name])
    const { page, sees, keyboard, button } = tab
    const choose = async (session) => {
      if (await page.locator("#back").isVisible()) await page.locator("#back").click()
      await tab.choose(session)
    }
    const rows = async () => (await api.ok("GET", "/pty/a-name-of-some-length")).rows

    await choose("a-name-of-some-length")
    await sees("last>")
    await expect.poll(() => page.locator("#terminal").evaluate((box) => box.scrollHeight - box.clientHeight)).toBe(0)
    for (const id of ["name", "state", "open-log", "restart", "stop", "remove"]) await sees("", `#${id}`)
    // A phone's keyboard comes up only for a tap on the terminal.
    await keyboard().toBe(name === "phone" ? "body" : "terminal")
    await page.locator("#terminal").click()
    await page.keyboard.type("rm -r")
    await sees("last> rm -r")
    const rowsBefore = await rows()

    relay.stalled(true)
    relay.cut()
    await sees("Typing is off", "#trouble")
    await page.keyboard.type(" x")
    await sees("Check the screen", "#held")
    await sees("last> rm -r")
    relay.stalled(false)
    await page.locator("#trouble").waitFor({ state: "hidden" })
    await sees("last> rm -r")
    expect(await rows()).toBe(rowsBefore)

    await choose("top")
    await sees("first>")
    expect(await page.locator("#held").isHidden()).toBe(true)
    await choose("a-name-of-some-length")
    await sees("Check the screen", "#held")
    await page.reload()
    await sees("last> rm -r")
    await page.locator("#terminal").click()
    await page.keyboard.type("stray")
    await button("Resume typing").click()
    await keyboard().toBe("terminal")
    await page.keyboard.type("!")
    await sees("last> rm -r!")

    await api.ok("PUT", "/pty/a-name-of-some-length", { size: { cols: 40, rows: 150 } })
    await expect.poll(() => page.locator(".xterm-rows > div").count()).toBe(150)
    await sees("last> rm -r!")
    expect(tab.errors).toEqual([])
  })

  it("groups sessions by workspace, says whose it ends, and shows a hand-over until its step is done", async () => {
    const cli = sharedCli()
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], { cwd: cli.cwd })
    for (const name of ["shop", "site"]) git("init", "-q", "-b", "main", name)
    git("-C", "shop", "commit", "-q", "--allow-empty", "-m", "first")
    git("-C", "shop", "worktree", "add", "-q", "-b", "fix/cart", "../trial")
    const api = await startServe(cli)
    const start = (folder) => api.sh(`echo in ${folder}; exec cat`, { name: "api", cwd: join(cli.cwd, folder) })
    await start("site")
    const id = await start("trial")
    await start("shop")
    const { page, sees, button, keyboard } = await visit(linkOf(api))
    const headings = () => expect.poll(() => page.locator("nav h3").allTextContents())
    await headings().toEqual(["shopmain", "trialfix/cart", "sitemain"])

    const message = "Enter the code from your phone"
    const step = cli.call("wait", { id, conditions: [{ text: "Welcome" }], handOver: message, timeout: "2 minutes" })
    await headings().toContain("trialfix/cart!1")
    await page.locator("nav button", { hasText: message }).click()
    await sees("trial/api", "#name")
    await sees("fix/cart", "#branch")
    await page.keyboard.type("123\n")
    await sees("123")
    await sees(message, "#request")
    await sees("in trial")
    expect(await page.title()).toBe("(1) trial/api · ptyard")
    await page.keyboard.type("Welcome")
    await step
    await page.locator("#request").waitFor({ state: "hidden" })

    const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss().then(() => dialog.message()))
    await button("Stop").click()
    expect(await asked).toBe("Stop trial/api?")
    await keyboard().toBe("terminal")
  })

  it("on a phone: that another session asks, and the list after Back from the log", async () => {
    const api = await startServe(sharedCli())
    await api.sh("echo calm; exec cat", { name: "calm" })
    const { page, sees, choose, button, keyboard } = await visit(linkOf(api), phone)
    await choose("calm")
    await sees("calm")
    await api.sh("printf 'Deploy? [y/N] '; read answer", { name: "ask" })
    await sees("!1", "#others")
    await button("Search log").tap()
    await sees("1 line.", "#found")
    await page.goBack()
    await sees("Deploy?", "nav button")
    await keyboard().toBe("calm")
  })
})
