import { spawn } from "node:child_process"
import { once } from "node:events"
import { desktop, launchBrowser } from "../support/browser.js"
import { withPtyard } from "./contenders.js"
import { bin, median, report, sleep } from "./tools.js"

export const page = () =>
  withPtyard(async ({ env, call }) => {
    await call("create", { command: "sh", args: ["-c", "PS1='prompt> ' exec sh"] })
    const server = spawn(process.execPath, [bin, "serve", "--port", "0", "--json"], { env })
    const browser = await launchBrowser()
    try {
      const { url, token } = JSON.parse((await once(server.stdout, "data"))[0])
      const tab = await browser.newPage(desktop)
      await tab.goto(`${url}/#token=${token}`)
      const shows = (text) =>
        tab.waitForFunction((wanted) => document.querySelector(".xterm-rows")?.textContent.includes(wanted), text)
      await shows("prompt>")
      const times = []
      for (const flood of Array.from({ length: 10 }, (_, round) => (round % 2 ? "yes" : "base64 /dev/urandom"))) {
        await tab.keyboard.type(`clear; ${flood}\n`)
        await sleep(3000)
        const began = performance.now()
        await tab.keyboard.press("Control+c")
        await shows("prompt>")
        times.push(performance.now() - began)
      }
      report({
        measure: "The page, from Ctrl-C in a flood to the prompt",
        unit: "ms",
        ptyard: median(times),
        target: "1000 ms",
      })
      report({ measure: "The slowest of ten", unit: "ms", ptyard: Math.max(...times), target: "1000 ms" })
    } finally {
      await browser.close()
      server.kill()
      await once(server, "exit")
    }
  })
