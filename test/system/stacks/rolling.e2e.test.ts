// Changes without an outage, and dependencies that wait for evidence, through the built command and on real servers.
import { get } from "node:http"
import { describe, expect, it, onTestFinished } from "vitest"
import { shareDaemon } from "../../support/cli.ts"
import { makeProject } from "../../support/project.ts"

const sharedCli = shareDaemon()

/** A server that answers with its VERSION. It takes a while to listen, as real ones do, and the version `bad` never does. */
const servers = {
  "web.js": `if (process.env.VERSION === "bad") throw new Error("no such version")
const server = require("http").createServer((_, response) => response.end(process.env.VERSION))
setTimeout(() => server.listen({ port: +process.env.PORT, host: "127.0.0.1", reusePort: !!process.env.SHARE }), 300)
process.on("SIGTERM", () => server.close(() => process.exit()))`,
  "web.py": `import os, socket, time
if os.environ["VERSION"] == "bad": raise SystemExit("no such version")
time.sleep(0.3)
server = socket.create_server(("127.0.0.1", int(os.environ["PORT"])), reuse_port=True)
while True:
    with server.accept()[0] as client:
        if client.recv(4096): client.sendall(b"HTTP/1.0 200 OK\\r\\n\\r\\n" + os.environ["VERSION"].encode())`,
}

const ask = (port) =>
  new Promise((resolve) => {
    const fail = ({ code }) => resolve(code)
    get({ host: "127.0.0.1", port, agent: false }, (response) =>
      response.toArray().then((chunks) => resolve(chunks.join("")), fail),
    ).on("error", fail)
  })

/** Asks without a pause, and counts the answers. As a load balancer does, it tries the next port if one refuses. */
const startLoad = (ports) => {
  const counts = {}
  let isOver = false
  const running = (async () => {
    for (let turn = 0; !isOver; turn++) {
      let answer = await ask(ports[turn % ports.length])
      if (answer === "ECONNREFUSED" && ports.length > 1) answer = await ask(ports[(turn + 2) % ports.length])
      if (answer === "ECONNREFUSED" && ports.length > 1) answer = await ask(ports[(turn + 1) % ports.length])
      counts[answer] = (counts[answer] ?? 0) + 1
    }
  })()
  const stop = () => {
    isOver = true
    return running
  }
  onTestFinished(stop)
  return { counts, stop }
}

const hasReusePort = process.platform === "linux" && Number.parseInt(process.versions.node) >= 24

describe("under a steady load, a rolling change refuses no connection", () => {
  const shared = { sharePort: true, env: { SHARE: "1" } }
  it.each([
    ["with a port each", { command: [process.execPath, "web.js"] }],
    ["on a shared port", { command: hasReusePort ? [process.execPath, "web.js"] : ["python3", "web.py"], ...shared }],
  ])("%s", async (_, web) => {
    const file = { name: "s", processes: { web: { ...web, replicas: 3, port: "auto" } } }
    const cli = makeProject(sharedCli(), { ...servers, ".env": "VERSION=one", "ptyard.yaml": file })
    const { processes } = JSON.parse(await cli.ok("up", "--wait", "--json"))
    const ports = [...new Set(processes.map(({ port }) => port))]
    expect(ports).toHaveLength("sharePort" in web ? 1 : 3)
    const runs = async () => JSON.parse(await cli.ok("ls", "--json")).map(({ run, state }) => `${run} ${state}`)
    const { counts, stop } = startLoad(ports)

    cli.write(".env", "VERSION=two")
    await cli.ok("up", "-d")
    expect(await runs()).toEqual(["2 ready", "2 ready", "2 ready"])
    await cli.ok("restart", "web")
    expect(await runs()).toEqual(["3 ready", "3 ready", "3 ready"])
    cli.write(".env", "VERSION=bad")
    expect(await cli.run(["up", "-d"])).toMatchObject({ code: 1, stderr: expect.stringContaining("no such version") })
    expect(await runs()).toEqual(["4 failed", "3 ready", "3 ready"])

    await stop()
    expect([counts.ECONNREFUSED, counts.one > 0, counts.two > 0]).toEqual([undefined, true, true])
  })
})

it("a process's name means all its replicas, unless the command takes one session", async () => {
  const web = { command: "echo replica $PTYARD_REPLICA; exec sleep 600", replicas: 3, ready: { log: "replica" } }
  const idle = { command: "sleep 600", replicas: 2, autostart: false }
  const write = (replicas) => ({ name: "s", processes: { web: { ...web, replicas }, idle, "web-9": "sleep 600" } })
  const cli = makeProject(sharedCli(), { "ptyard.yaml": write(3) })
  await cli.ok("up", "-d")
  cli.write("ptyard.yaml", write(2))
  await cli.ok("up", "-d")
  const namesFrom = async (...args) => JSON.parse(await cli.ok(...args, "--json")).map(({ name }) => name)

  expect(await namesFrom("wait", "web", "--ready")).toEqual(["web-0", "web-1"])
  expect((await cli.run(["wait", "web", "idle", "--ready", "--timeout", "0"])).code).not.toBe(0)
  expect((await cli.ok("logs", "s/web")).match(/replica \d/g).toSorted()).toEqual(["replica 0", "replica 1"])
  expect(await cli.run(["send", "web", "x"])).toMatchObject({
    code: 3,
    stderr: 'ptyard: "web" has several replicas; name one: web-0, web-1\n',
  })
  expect(await namesFrom("stop", "web")).toEqual(["web-0", "web-1"])
  expect(await namesFrom("restart", "web-1")).toEqual(["web-1"])
  expect(await cli.info("web-0")).toMatchObject({ state: "stopped", replicaOf: "web" })
})

it("`up --wait` waits for a dependency's port, and prints only a table, or else what failed", async () => {
  const db = `exec node -e 'setTimeout(() => require("net").createServer().listen(0, "127.0.0.1", () => require("fs").writeFileSync("listens", "")), 1000)'`
  const processes = { db, api: { command: "test -e listens && sleep 600", dependsOn: ["db"] } }
  const cli = makeProject(sharedCli(), { "ptyard.yaml": { name: "s", processes } })
  expect(await cli.run(["up", "--wait"])).toMatchObject({
    code: 0,
    stderr: "",
    stdout: expect.stringMatching(
      /^NAME +STATE +CHANGE +ADDRESS\ndb +ready +started +localhost:\d+\napi +running +started\n$/,
    ),
  })

  const late = { migrate: "sleep 1; echo no table; exit 1", web: { command: "touch ran", dependsOn: ["migrate"] } }
  cli.write("ptyard.yaml", { name: "s", processes: { ...processes, ...late } })
  expect(await cli.run(["up", "--wait"])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^ptyard: migrate has failed[^\n]*\n--- the last lines of migrate ---\nno table\n$/),
  })
  expect(await cli.info("web")).toMatchObject({ state: "blocked", run: 0 })
})
