import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { shareDaemon } from "../../support/cli.ts"
import { startServe } from "../../support/http.ts"
import { hasBrowser, linkOf, shareBrowser } from "../../support/page.ts"

const sharedCli = shareDaemon()

describe.skipIf(!hasBrowser)("the page", () => {
  const visit = shareBrowser()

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
    await page.getByLabel("Token").fill("wrong")
    await page.keyboard.press("Enter")
    await shows("has refused that token", "#login")
    await page.getByLabel("Token").fill(linkOf(api))
    await page.keyboard.press("Enter")
    await shows("before")

    api.server.child.kill("SIGKILL")
    await shows("Not connected", "#link")
    await cli.send("one", "\rmeanwhile")
    await startServe(cli, { port: new URL(api.url).port })
    await shows("meanwhile")
    await shows(/^Connected/, "#link")
    await page.locator("#trouble").waitFor({ state: "hidden" })
    await page.keyboard.type(" after")
    await cli.shows("one", "meanwhile after")
    await shows("meanwhile after")
    await page.locator(".xterm-cursor").waitFor()
    expect((await page.locator(".xterm-rows").textContent()).match(/before/g)).toHaveLength(1)
    expect(errors).toEqual([])
  })

  it("shows a stack as a group, with what cannot start and why, and stops what is in backoff", async () => {
    const cli = sharedCli()
    const processes = {
      missing: { command: ["no-such-program"] },
      needy: { command: "cat", dependsOn: ["missing"] },
      flaky: { command: "echo it broke; exit 1", restart: { policy: "always", backoff: "1h", maxBackoff: "1h" } },
      web: { command: `node -e 'require("net").createServer().listen(process.env.PORT, "127.0.0.1")'`, port: "auto" },
    }
    writeFileSync(join(cli.cwd, "ptyard.yaml"), JSON.stringify({ name: "shop", processes }))
    await cli.run(["up", "-d"])
    const api = await startServe(cli)
    const { page, shows, button, errors } = await visit(linkOf(api))
    await shows("shop", "nav h3")
    await shows(`:${(await cli.info("web")).port}`, "nav .ports")
    await page.locator("nav button", { hasText: /^needy/ }).click()
    await shows("missing", "#reason")
    await page.locator("nav button", { hasText: /^missing/ }).click()
    await shows("no-such-program", "#reason")
    await page.locator("nav button", { hasText: /^flaky/ }).click()
    await shows("backoff", "#state")
    await button("Stop").click()
    await shows("stopped", "#state")
    expect((await api.ok("GET", "/pty")).map(({ name }) => name).sort()).toEqual(["flaky", "web"])
    await page.locator("nav button", { hasText: /^needy/ }).click()
    page.once("dialog", (dialog) => dialog.accept())
    await button("Remove").click()
    await page.locator("nav button", { hasText: /^needy/ }).waitFor({ state: "detached" })
    expect(errors).toEqual([])
  })

  it("leaves a question marked until it is answered, keeps a failure's reason in sight, and notifies", async () => {
    const cli = sharedCli()
    const api = await startServe(cli)
    await api.sh("printf 'Deploy? [y/N] '; read answer; cat", { name: "ask" })
    await api.sh("read x; echo no disk; exit 3", { name: "job" })
    await expect.poll(async () => (await cli.info("ask")).attention).not.toBeNull()
    const { page, shows, button } = await visit("about:blank")
    await page.addInitScript(() => {
      globalThis.told = []
      globalThis.Notification = class {
        static permission = "default"
        static requestPermission = async () => (this.permission = "granted")
        constructor(title, { body }) {
          globalThis.told.push(`${title}: ${body}`)
        }
      }
    })
    await page.goto(linkOf(api))
    await shows("Deploy?")
    await button("Notify me").click()
    await page.locator("nav button", { hasText: /^ask/ }).click()
    await cli.keys("job", "Enter")
    await expect.poll(() => page.evaluate("told")).toEqual(["job needs you: exited with code 3: no disk"])
    expect((await cli.info("ask")).attention).toMatchObject({ reason: "prompt" })
    await page.keyboard.type("y\n")
    await expect.poll(async () => (await cli.info("ask")).attention).toBeNull()

    await page.locator("nav button", { hasText: /^job/ }).click()
    await shows("exit 3", "#state")
    await shows("exited with code 3: no disk", "#reason")
    await shows("takes no typing", "#ended")
  })

  it("says that there is older output, and finds it in the log", async () => {
    const api = await startServe(sharedCli())
    await api.shows(await api.sh("echo 'a <b>Needle'; seq 3000; cat"), "3000")
    const { page, shows, button } = await visit(linkOf(api))
    await shows("3000")
    for (let n = 0; n < 40; n++) await page.keyboard.press("Shift+PageUp")
    await button("Older output is in the log").click()
    await shows("3001 lines", "#found")
    await button("Show earlier lines").click()
    await expect.poll(() => page.locator(".line").count()).toBe(1000)
    await page.getByLabel("Text to find").fill("needle")
    await page.keyboard.press("Enter")
    await button("a <b>Needle").click()
    await shows("Around line 1", "#found")
    expect((await page.locator(".line").allTextContents()).slice(0, 2)).toEqual(["a <b>Needle\n", "1\n"])
  })
})
