import { describe, expect, it } from "vitest"
import { desktop } from "../../support/browser.js"
import { shareDaemon } from "../../support/cli.ts"
import { startServe } from "../../support/http.ts"
import { hasBrowser, linkOf, shareBrowser } from "../../support/page.ts"

const sharedCli = shareDaemon()

describe.skipIf(!hasBrowser)("on the page, keys for a program that is gone go nowhere", () => {
  const visit = shareBrowser()

  /** Two sessions, and half a line typed into the first. */
  const typeIntoFirst = async (device = desktop) => {
    const api = await startServe(sharedCli())
    for (const name of ["one", "two"]) await api.sh(`echo ${name} $$; exec cat`, { name })
    const tab = await visit(linkOf(api), device)
    await tab.page.locator("nav button", { hasText: /^one/ }).click()
    await tab.shows("one")
    await tab.page.keyboard.type("cat da")
    await tab.shows("cat da")
    const screenOf = async (name) => (await api.ok("GET", `/pty/${name}/screen`)).text
    return { ...tab, api, screenOf }
  }

  /** The keys by which a browser moves to a button and presses it. After each, the keyboard must be where it was. */
  const typeOn = async (page, selector) => {
    for (const key of ["Tab", "Enter", "Tab", "Space", "Shift+Tab", "Enter", "r", "m", "Enter"]) {
      await page.keyboard.press(key)
      expect(await page.locator(`${selector}:focus`).count(), key).toBe(1)
    }
  }

  it("after a removal, until Ctrl-\\", async () => {
    const { api, page, shows, screenOf, errors } = await typeIntoFirst()
    await api.ok("DELETE", "/pty/one")
    await shows("Keys go nowhere", "#discard")
    await typeOn(page, "#discard")
    await page.keyboard.press("Control+\\")
    await page.keyboard.type("\nmeant")
    await shows("meant")
    expect(await screenOf("two")).toMatch(/^two \d+\nmeant$/)
    expect(await page.locator("#discard").isHidden()).toBe(true)
    expect(errors).toEqual([])
  })

  it.each([1200, 600])("after Stop, in a window %i pixels wide", async (width) => {
    const { page, shows, button } = await typeIntoFirst({ ...desktop, viewport: { width, height: 700 } })
    page.once("dialog", (dialog) => dialog.accept())
    await button("Stop").click()
    await shows("takes no typing", "#ended")
    await typeOn(page, "#terminal textarea")
  })

  it("after a restart, unless the person has asked for it", async () => {
    const { api, page, shows, button, screenOf } = await typeIntoFirst()
    const { pid } = await api.ok("POST", "/pty/one/restart")
    await shows(`one ${pid}`)
    await shows("the program was restarted", "#held")
    await typeOn(page, "#terminal textarea")
    await button("Resume typing").click()
    await page.keyboard.type("meant")
    await shows("meant")
    expect(await screenOf("one")).toMatch(new RegExp(`one ${pid}\nmeant$`))

    page.once("dialog", (dialog) => dialog.accept())
    await button("Restart").click()
    await shows(/meant[^]*one \d+/)
    await page.keyboard.type("again")
    await shows("again")
  })

  it("and a yes does not reach a run that began under the question", async () => {
    const { api, page, shows, button } = await typeIntoFirst()
    page.once("dialog", (dialog) => api.ok("POST", "/pty/one/restart").then(() => dialog.accept()))
    await button("Remove").click()
    await shows("nothing was done", "#notice")
    expect(await api.ok("GET", "/pty/one")).toMatchObject({ status: "running", run: 2 })
  })
})
