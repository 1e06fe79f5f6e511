// Firefox and WebKit, through W3C WebDriver. Playwright can drive only its own builds of them.
import { spawn } from "node:child_process"
import { text as readAll } from "node:stream/consumers"
import { vi } from "vitest"
import { isOffline } from "../support/offline.js"

/** The ports are free, since the network namespace is new. */
export const browsers = {
  Firefox: {
    driver: process.env.GECKODRIVER,
    port: 4444,
    capabilities: { "moz:firefoxOptions": { binary: "/usr/bin/firefox-esr", args: ["-headless"] } },
  },
  WebKit: { driver: "WebKitWebDriver", port: 4445, needsDisplay: true, capabilities: {} },
}

export const keys = { Tab: "\uE004", Enter: "\uE006", Shift: "\uE008", Control: "\uE009", Escape: "\uE00C" }

const patience = { timeout: 60_000, interval: 150 }

/** Starts a browser. If a test leaves it running, it ends with the process namespace. */
export const launch = async ({ driver, port, needsDisplay, capabilities }) => {
  if (!isOffline()) throw new Error("these browsers run only without a network; use `npm run test:browsers`")
  const children = []
  const env = { ...process.env, LIBGL_ALWAYS_SOFTWARE: "1", NO_AT_BRIDGE: "1", GTK_A11Y: "none" }
  if (needsDisplay) {
    // Only an abstract socket, which belongs to the network namespace.
    const args = [
      "-displayfd",
      "1",
      "-noreset",
      "-nolisten",
      "tcp",
      "-nolisten",
      "unix",
      "-screen",
      "0",
      "1280x1024x24",
    ]
    children.push(spawn("Xvfb", args, { stdio: ["ignore", "pipe", "ignore"] }))
    // Xvfb writes the number and its line feed apart, and dies if the pipe is closed in between.
    const display = await readAll(children[0].stdout)
    if (display === "") throw new Error("Xvfb did not start")
    env.DISPLAY = `:${display.trim()}`
  }
  children.unshift(spawn(driver, ["--host=127.0.0.1", `--port=${port}`], { env, stdio: "ignore" }))

  // A driver that is left running must not keep the tests from ending.
  for (const child of children) child.unref()

  const request = async (method, path, body = undefined) => {
    const headers = { "content-type": "application/json" }
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      headers,
      body: body && JSON.stringify(body),
    })
    const { value } = await response.json()
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`)
    return value
  }
  await vi.waitFor(() => request("GET", "/status"), patience)
  const alwaysMatch = { ...capabilities, unhandledPromptBehavior: "ignore" }
  const { sessionId } = await request("POST", "/session", { capabilities: { alwaysMatch } })
  const get = (path) => request("GET", `/session/${sessionId}${path}`)
  const post = (path, body = {}) => request("POST", `/session/${sessionId}${path}`, body)

  const evaluate = (inPage, argument = null) =>
    post("/execute/sync", { script: `return (${inPage})(arguments[0])`, args: [argument] })
  const act = (actions) => post("/actions", { actions: [{ type: "key", id: "keyboard", actions }] })
  const [down, up] = ["keyDown", "keyUp"].map((type) => (value) => ({ type, value }))

  return {
    evaluate,
    goto: (url) => post("/url", { url }),
    back: () => post("/back"),
    resize: (width, height) => post("/window/rect", { width, height }),
    screenshot: async () => Buffer.from(await get("/screenshot"), "base64"),
    type: (text) => act([...text.replaceAll("\n", keys.Enter)].flatMap((key) => [down(key), up(key)])),
    /** Presses keys together. */
    chord: (...held) => act([...held.map(down), ...held.toReversed().map(up)]),
    click: async (selector) => {
      const found = await post("/element", { using: "css selector", value: selector })
      await post(`/element/${Object.values(found)[0]}/click`)
    },
    /** Accepts the page's question, and gives its text. */
    confirm: async () => {
      const question = await vi.waitFor(() => get("/alert/text"), patience)
      await post("/alert/accept")
      return question
    },
    close: async () => {
      await request("DELETE", `/session/${sessionId}`)
      for (const child of children) child.kill()
    },
  }
}
