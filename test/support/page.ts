import { afterAll, beforeAll, expect, onTestFinished } from "vitest"
import { desktop, executablePath, launchBrowser } from "./browser.js"
import { isInSight, keyboardPlace } from "./in-sight.js"

export const hasBrowser = executablePath !== ""
if (!hasBrowser) console.warn("The browser tests were skipped: there is no chromium on PATH.")

export const linkOf = ({ url, token }) => `${url}/#token=${token}`

/** Gives a function that opens an address in a browser which the file's tests share. */
export const shareBrowser = () => {
  let browser
  beforeAll(async () => {
    browser = await launchBrowser()
  })
  afterAll(() => browser?.close())
  return async (address, device = desktop) => {
    const context = await browser.newContext(device)
    onTestFinished(() => context.close())
    const page = await context.newPage()
    page.setDefaultTimeout(60_000)
    const [errors, requests] = [[], []]
    page.on("pageerror", (error) => errors.push(error.message))
    page.on("console", (message) => message.text().includes("Content Security Policy") && errors.push(message.text()))
    page.on("request", (request) => requests.push(`${request.url()} ${request.headers().referer}`))
    await page.goto(address)
    return {
      page,
      errors,
      requests,
      button: (name) => page.getByRole("button", { name, exact: true }),
      shows: (text, selector = ".xterm-rows") => page.locator(selector, { hasText: text }).waitFor(),
      /** Waits until an element, by default the terminal's row with this text, is wholly in sight. */
      sees: (text, selector = ".xterm-rows > div") =>
        expect.poll(() => page.evaluate(isInSight, [selector, text]), { message: `${selector} ${text}` }).toBe(true),
      keyboard: () => expect.poll(() => page.evaluate(keyboardPlace)),
      choose: (name) => page.locator("nav button", { has: page.getByText(name, { exact: true }) }).click(),
      names: () => expect.poll(() => page.locator("nav .name").allTextContents()),
    }
  }
}
