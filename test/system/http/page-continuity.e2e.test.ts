import { describe, expect, it, onTestFinished } from "vitest"
import { desktop, startRelay } from "../../support/browser.js"
import { shareDaemon } from "../../support/cli.ts"
import { startServe } from "../../support/http.ts"
import { hasBrowser, linkOf, shareBrowser } from "../../support/page.ts"

const sharedCli = shareDaemon()

describe.skipIf(!hasBrowser)("the page keeps a person's place", () => {
  const visit = shareBrowser()

  const visitByRelay = async (api) => {
    const relay = await startRelay(api.url)
    onTestFinished(relay.close)
    return { relay, ...(await visit(linkOf({ ...api, url: relay.url }))) }
  }

  it("through the log's view, an old link, a new link, a reconnection and a narrower window", async () => {
    const api = await startServe(sharedCli())
    await api.sh("cat", { name: "one" })
    await api.sh("stty -echo; seq 500; read x; printf '\\033[Hchanged\\033[99H'; seq 501 600; exec cat", {
      name: "two",
    })
    const { page, relay, sees, shows, choose, button, keyboard, errors } = await visitByRelay(api)
    await choose("two")
    await sees("500")
    for (const close of [() => page.keyboard.press("Escape"), () => button("Close").click()]) {
      await button("Search log").click()
      await keyboard().toBe("find")
      await close()
      await keyboard().toBe("terminal")
    }

    await page.goto(linkOf({ url: relay.url, token: "old" }))
    await sees("has refused that token", "#refusal")
    await keyboard().toBe("token")
    await page.goto(linkOf({ ...api, url: relay.url }))
    await shows(/^Connected/, "#link")
    await sees("two", "#name")
    await keyboard().toBe("terminal")

    const top = () => page.locator(".xterm-rows > div").first().innerText().then(Number)
    await page.keyboard.press("Shift+PageUp")
    await expect.poll(top).toBeLessThan(450)
    const before = await top()
    relay.stalled(true)
    relay.cut()
    await sees("Not connected", "#trouble")
    await api.ok("POST", "/pty/two/keys", { keys: ["Enter"] })
    await api.shows("two", "600")
    relay.stalled(false)
    // The screen's first row is the last one in sight, and only the new snapshot has it changed.
    await sees("changed")
    expect(await top()).toBe(before)

    await page.setViewportSize({ width: 500, height: 640 })
    await sees("", "#back")
    await keyboard().toBe("terminal")
    expect(errors).toEqual([])
  })

  it("when Stop and New shell meet a silent link, and holds a session whose last keys were left behind", async () => {
    const api = await startServe(sharedCli())
    for (const name of ["one", "two"]) await api.sh(`echo ${name}; exec cat`, { name })
    const { page, relay, sees, choose, button } = await visitByRelay(api)
    await sees("one")
    page.on("dialog", (dialog) => dialog.accept())
    relay.stalled(true)
    // In one step, since the buttons are off once the silence has been noticed.
    await page.evaluate(() => {
      document.execCommand("insertText", false, "rm")
      document.querySelectorAll("nav button")[1].click()
      for (const id of ["#stop", "#new"]) document.querySelector(id).click()
    })
    await sees("Not confirmed, because the server does not answer", "#notice")
    await sees("Stop", "#stop")
    relay.cut()
    relay.stalled(false)
    await button("Stop").click()
    await sees("stopped", "#state")
    await button("New shell").click()
    await sees("sh", "#name")
    await choose("one")
    await sees("may not have arrived", "#held")
  })

  it("and a question's mark until the answer is sent, but raises none for a failed completion", async () => {
    const cli = sharedCli()
    const api = await startServe(cli)
    await api.ok("POST", "/pty", { name: "shell", command: "bash", args: ["--norc"], env: { PS1: "ready$ " } })
    await api.sh("printf '\\033[?1004hDeploy? [y/N] '; read answer; printf '\\033[?1004lsent'; cat", { name: "ask" })
    const { page, sees, choose } = await visit(linkOf(api))
    await sees("ready$")
    await page.keyboard.type("no-such-thing\tx")
    await sees("no-such-thingx")
    expect((await cli.info("shell")).attention).toBeNull()

    await sees("prompt", "nav .state")
    await choose("ask")
    await sees("Deploy?")
    await page.keyboard.type("yes")
    await sees("yes")
    await api.ok("POST", "/pty/ask/wait", { conditions: [{ idle: 600 }] })
    expect((await cli.info("ask")).attention).toEqual({ reason: "prompt", evidence: "Deploy? [y/N]" })
    await page.keyboard.press("Enter")
    await expect.poll(() => page.title()).toBe("ask · ptyard")
  })

  it("in the log: a copy is exact, and a hit is that line after older output was dropped", async () => {
    const cli = sharedCli()
    const api = await startServe(cli)
    const fill = (word) => `seq -f '${word} %0100.0f' 3000`
    const script = `printf 'a\\n\\n\\n  b\\n'; read x; ${fill("old")}; ${fill("mid")}; echo needle; read x; ${fill("new")}; ${fill("new")}; echo end; read x; seq -f '%0100.0f' 12000; echo finished; cat`
    const { id } = await cli.call("create", { command: "sh", args: ["-c", script], logLimit: 1024 * 1024 })
    const permissions = ["clipboard-read", "clipboard-write"]
    const { page, sees, shows, button } = await visit(linkOf(api), { ...desktop, permissions })
    await sees("b")
    await button("Search log").click()
    await shows("4 lines", "#found")
    await page.locator("#scroller").focus()
    await page.evaluate(() => getSelection().selectAllChildren(document.querySelector("#lines")))
    await page.keyboard.press("Control+c")
    expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(/^a\n\n\n {2}b\n?$/)

    await cli.keys(id, "Enter")
    await api.shows(id, "needle")
    const search = async (text) => {
      await page.getByLabel("Text to find").fill(text)
      await page.keyboard.press("Enter")
    }
    await search("needle")
    await shows("1 line has it", "#found")
    await cli.keys(id, "Enter")
    await api.shows(id, "end")
    expect((await api.ok("GET", `/pty/${id}/log?before=2`)).lines[0].text).toContain("missing here")
    await button("needle").click()
    await shows("needle", ".target")
    await sees("needle", ".target")

    await search("needle")
    await shows("1 line has it", "#found")
    await cli.keys(id, "Enter")
    await api.shows(id, "finished")
    await button("needle").click()
    await shows("has been dropped", "#found")
  })

  it("and starts a daemon that was stopped, with New shell", async () => {
    const cli = sharedCli()
    const api = await startServe(cli)
    const { page, sees, shows, button, keyboard } = await visit(linkOf(api))
    await shows(/^Connected/, "#link")
    await cli.ok("daemon", "stop")
    await sees("New shell starts it", "#link")
    await button("New shell").click()
    await shows(/^Connected/, "#link")
    await keyboard().toBe("terminal")
    await page.keyboard.type("echo $((6 * 7))\n")
    await sees("42")
  })
})
