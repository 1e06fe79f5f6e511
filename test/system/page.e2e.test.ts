import { spawnSync } from "node:child_process"
import { chromium } from "playwright-core"
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { shareDaemon } from "../support/cli.ts"
import { startServe } from "../support/http.ts"

const sharedCli = shareDaemon()

const executablePath = spawnSync("sh", ["-c", "command -v chromium || command -v chromium-browser"])
  .stdout.toString()
  .trim()
if (!executablePath) console.warn("The browser tests were skipped: there is no chromium on PATH.")

describe.skipIf(!executablePath)("the page", () => {
  let browser
  beforeAll(async () => {
    const offline = [
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ]
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--no-first-run", ...offline] })
  })
  afterAll(() => browser?.close())

  const visit = async (address) => {
    const page = await browser.newPage({ viewport: { width: 1100, height: 640 } })
    onTestFinished(() => page.close())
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
      shows: (text, selector = ".xterm-rows") => page.locator(selector, { hasText: text }).waitFor(),
      names: () => expect.poll(() => page.locator("nav .name").allTextContents()),
    }
  }
  const linkOf = ({ url, token }) => `${url}/#token=${token}`

  it("lists sessions live, attaches, types, fits the window and keeps titles as text", async () => {
    const cli = sharedCli()
    const api = await startServe(cli)
    const title = `<img src=x onerror="document.title='run'">`
    const id = await api.sh('echo first screen; while read line; do echo "<$line>" $(stty size); done', {
      name: "<b>one</b>",
      title,
    })
    const { page, shows, names, errors, requests } = await visit(linkOf(api))
    await shows("first screen")
    expect(await page.locator("nav .detail").textContent()).toBe(title)
    expect(await page.locator("nav img, nav b, #bar b").count()).toBe(0)

    const size = () => api.ok("GET", `/pty/${id}`)
    const large = await size()
    expect(large.rows).toBe(await page.locator(".xterm-rows > div").count())
    await page.keyboard.type("héllo\n")
    await shows(`<héllo> ${large.rows} ${large.cols}`)
    await page.setViewportSize({ width: 800, height: 400 })
    await expect.poll(size).toSatisfy(({ cols, rows }) => cols < large.cols && rows < large.rows)
    const small = await size()
    await api.ok("PUT", `/pty/${id}`, { size: { cols: 40, rows: 10 } })
    await expect.poll(() => page.locator(".xterm-rows > div").count()).toBe(10)
    await page.keyboard.type("x")
    await expect.poll(size).toMatchObject({ cols: small.cols, rows: small.rows })

    const second = await api.sh("echo second screen $$; exit 3", { name: "two" })
    await names().toEqual(["<b>one</b>", "two"])
    await page.locator("nav button", { hasText: "two" }).click()
    await shows("second screen")
    await api.exited(second)
    const { pid } = await api.ok("POST", `/pty/${second}/restart`)
    await shows(`second screen ${pid}`)
    await page.reload()
    await shows(`second screen ${pid}`)
    await api.ok("DELETE", `/pty/${second}`)
    await names().toEqual(["<b>one</b>"])

    await page.setViewportSize({ width: 800, height: 160 })
    await page.getByText("New shell", { exact: true }).click()
    await shows("sh", "#name")
    expect(await page.locator("nav").evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(0)
    await page.setViewportSize({ width: 800, height: 400 })
    await page.keyboard.type("echo $((6 * 7))\n")
    await shows("42")

    const { entries } = await (await page.context().newCDPSession(page)).send("Page.getNavigationHistory")
    expect([page.url(), ...entries.map(({ url }) => url), ...requests].join()).not.toContain(api.token)
    expect(requests.filter((request) => !request.startsWith(api.url))).toEqual([])
    expect(errors).toEqual([])
  })

  it("shows who needs a person, and asks before it ends a running program", async () => {
    const api = await startServe(sharedCli())
    const id = await api.sh("echo first; exec cat", { name: "calm" })
    const { page, shows, errors } = await visit(linkOf(api))
    await shows("first")
    await shows(/^echo first; exec cat$/, "#command")
    await api.sh("printf 'Deploy? [y/N] '; read answer")
    await shows(/^Deploy\? \[y\/N\]/, "nav .detail")
    expect(await page.title()).toBe("(1) calm · ptyard")

    for (const name of ["Stop", "Restart"]) {
      page.once("dialog", (dialog) => dialog.dismiss())
      await page.getByRole("button", { name, exact: true }).click()
    }
    await page.keyboard.type("still here")
    await shows("still here")
    expect(await api.ok("GET", `/pty/${id}`)).toMatchObject({ status: "running", run: 1 })
    page.once("dialog", (dialog) => dialog.accept())
    await page.getByRole("button", { name: "Stop", exact: true }).click()
    await shows("stopped", "nav .state")
    expect(errors).toEqual([])
  })

  it("takes Ctrl-C in a flood, and catches up", async () => {
    const api = await startServe(sharedCli())
    const id = await api.sh("trap 'echo interrupted; exec cat' INT; echo ready; read x; yes flood")
    const { page, shows, errors } = await visit(linkOf(api))
    await shows("ready")
    await page.keyboard.press("Enter")
    await expect
      .poll(
        async () => (await api.ok("POST", `/pty/${id}/wait`, { conditions: [{ text: "flood", screen: true }] })).offset,
      )
      .toBeGreaterThan(20_000_000)
    await page.keyboard.press("Control+c")
    await shows("interrupted")
    expect(errors).toEqual([])
  })

  it("asks for a missing token, and comes back by itself when the server does, cursor and all", async () => {
    const cli = sharedCli({ env: { PTYARD_TOKEN: "my-own-token" } })
    await cli.sh("one", "printf 'before\\n\\033[?25l'; read x; printf '\\033[?25h'; cat")
    const api = await startServe(cli)
    const { page, shows, errors } = await visit(api.url)
    await page.getByLabel("Token").fill(api.token)
    await page.keyboard.press("Enter")
    await shows("before")

    api.server.child.kill("SIGKILL")
    await shows("Not connected", "#link")
    await cli.ok("send", "one", "\rmeanwhile")
    await startServe(cli, { port: new URL(api.url).port })
    await shows("meanwhile")
    await shows(/^Connected/, "#link")
    await page.keyboard.type(" after")
    await cli.shows("one", "meanwhile after")
    await shows("meanwhile after")
    await page.locator(".xterm-cursor").waitFor()
    expect((await page.locator(".xterm-rows").textContent()).match(/before/g)).toHaveLength(1)
    expect(errors).toEqual([])
  })
})
