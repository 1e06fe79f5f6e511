// A real Chromium for the page, and a link to the server that can be cut.
import { spawnSync } from "node:child_process"
import { once } from "node:events"
import { connect, createServer } from "node:net"
import { chromium } from "playwright-core"

export const executablePath = spawnSync("sh", ["-c", "command -v chromium || command -v chromium-browser"])
  .stdout.toString()
  .trim()

const offline = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]

export const launchBrowser = () =>
  chromium.launch({ executablePath, args: ["--disable-gpu", "--no-first-run", ...offline] })

export const desktop = { viewport: { width: 1100, height: 640 } }
export const tablet = { viewport: { width: 820, height: 1180 }, hasTouch: true, isMobile: true }
export const phone = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true }

/** A relay to a loopback port. While it is `stalled` it passes nothing and closes nothing, like a phone in a tunnel. */
export const startRelay = async (url) => {
  const pairs = new Set()
  let isStalled = false
  const flow = ([near, far]) => (isStalled ? [near.unpipe(), far.unpipe()] : near.pipe(far).pipe(near))
  const server = createServer((near) => {
    const pair = [near, connect(Number(new URL(url).port), "127.0.0.1")]
    pairs.add(pair)
    for (const socket of pair) socket.on("error", () => {})
    flow(pair)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  const cut = () => {
    for (const pair of pairs) for (const socket of pair) socket.destroy()
    pairs.clear()
  }
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    cut,
    stalled: (stalled) => {
      isStalled = stalled
      pairs.forEach(flow)
    },
    close: () => {
      cut()
      server.close()
    },
  }
}
