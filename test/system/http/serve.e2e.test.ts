import { once } from "node:events"
import { connect } from "node:net"
import { expect, it, onTestFinished } from "vitest"
import { makeCli, shareDaemon } from "../../support/cli.ts"
import { makeClient, startServe } from "../../support/http.ts"
import { urlOf, warningFor } from "../../../packages/cli/src/serve/address.ts"

const sharedCli = shareDaemon()

it("serves the daemon's sessions on loopback, with its own folder and environment, less the token", async () => {
  const cli = sharedCli()
  const first = await cli.sh("first", "cat")
  const api = await startServe(cli, { env: { V: "of serve", PTYARD_TOKEN: "my-own-token" } })
  expect([api.url.replace(/\d+$/, ""), api.token]).toEqual(["http://127.0.0.1:", "my-own-token"])
  const second = await api.sh('echo "$V [$PTYARD_TOKEN]"; cat')
  await cli.shows(second, "of serve []")
  expect(await api.ok("GET", "/pty")).toMatchObject([{ id: first }, { id: second, cwd: cli.cwd }])
  const name = `a/${"é".repeat(126)}`
  await api.ok("PUT", `/pty/${first}`, { name })
  expect(await api.ok("GET", `/pty/${encodeURIComponent(name)}`)).toMatchObject({ id: first })
  for (const path of ["/nope", "/pty/100%", "/pty/%ff"])
    expect(await api.call("GET", path)).toMatchObject({ status: 404, body: { message: expect.any(String) } })

  const [viewer, stream] = [await api.connect(first), await api.events()]
  api.server.child.kill("SIGINT")
  expect((await viewer.closed).code).toBe(1001)
  expect(await stream.ended).toBe(true)
  expect(await api.server.done).toMatchObject({ code: 130, stderr: "" })
  expect(await cli.list()).toMatchObject([{ status: "running" }, { status: "running" }])
})

it("prints no warning while many requests wait for room on the way to the daemon", async () => {
  const cli = makeCli()
  const api = await startServe(cli)
  const id = await api.sh("stty raw -echo; echo go; head -c 3000000 | wc -c; cat")
  await cli.shows(id, "go")
  const daemon = await cli.daemonPid()
  const text = "x".repeat(100_000)
  const viewers = await Promise.all(Array.from({ length: 30 }, () => api.connect(id)))
  process.kill(daemon, "SIGSTOP")
  try {
    // A pong comes after the message before it has been read.
    await Promise.all(
      viewers.map(({ socket }) => {
        socket.send(text)
        socket.ping()
        return once(socket, "pong")
      }),
    )
  } finally {
    process.kill(daemon, "SIGCONT")
  }
  await cli.shows(id, "3000000")
  expect(api.server.stderr()).toBe("")
})

it("prints a link with a new token in its fragment, and never a token that was chosen", async () => {
  const cli = sharedCli()
  const fresh = cli.start(["serve", "--port", "0"])
  const chosen = cli.start(["serve", "--port", "0"], { env: { PTYARD_TOKEN: "my-own-token" } })
  await expect.poll(() => fresh.stderr() && chosen.stderr(), { timeout: 60_000 }).toContain("PTYARD_TOKEN")
  const [, url, token] = /^(http:\S+)\/#token=([\w-]{32})\n$/.exec(fresh.stdout())
  expect(await makeClient(url, token).ok("GET", "/pty")).toEqual([])
  expect(fresh.stderr()).not.toContain(token)
  expect(chosen.stdout() + chosen.stderr()).not.toContain("my-own-token")
})

it("gives the page to its own names only, and lets no other page frame it", async () => {
  const { open } = await startServe(sharedCli(), { args: ["--allow-host", "box.example"] })
  const page = (host) => open("GET", "/", undefined, { authorization: undefined, host })
  expect((await page("foreign.example")).statusCode).toBe(403)
  const { statusCode, headers } = await page("box.example:443")
  expect([statusCode, headers["referrer-policy"]]).toEqual([200, "no-referrer"])
  expect(headers["content-security-policy"]).toContain("frame-ancestors 'none'")
})

it("tells every client when the daemon is lost, and serves the next daemon", async () => {
  const cli = makeCli()
  const api = await startServe(cli)
  const id = await api.sh("echo one; cat")
  const [viewer, stream] = [await api.connect(id), await api.events()]
  await viewer.shows("one")
  await cli.crashBoth()
  const message = "lost the connection to the daemon"
  expect(await viewer.closed).toEqual({ code: 1011, reason: message })
  expect(await stream.ended).toBe(true)
  expect(stream.all().at(-1)).toEqual({ type: "server.disconnected", properties: { message } })
  for (const path of ["/pty", "/event"]) {
    expect(await api.call("GET", path)).toMatchObject({ status: 503, body: { message: "the daemon is not running" } })
  }
  await (await api.connect(await api.sh("echo two; cat"))).shows("two")
  expect(await api.ok("GET", `/pty/${id}`)).toMatchObject({ status: "exited", pid: expect.any(Number) })
})

it("closes the connection after the 1,024th, and takes one again when another has gone", async () => {
  const { url, token } = await startServe(sharedCli())
  const head = `POST /pty HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${token}\r\nContent-Length: 2\r\n`
  const sockets = []
  onTestFinished(() => sockets.forEach((socket) => socket.destroy()))
  // "100 Continue" shows that the connection was taken, and a body that never comes keeps it from idling out.
  const isTaken = () =>
    new Promise((resolve) => {
      const socket = connect(Number(new URL(url).port), "127.0.0.1")
      sockets.push(socket)
      socket.on("data", () => resolve(true)).on("close", () => resolve(false))
      socket.on("error", () => {})
      socket.write(`${head}Expect: 100-continue\r\n\r\n`)
    })
  for (let batch = 0; batch < 8; batch++)
    expect(await Promise.all(Array.from({ length: 128 }, isTaken))).not.toContain(false)
  expect(await isTaken()).toBe(false)
  sockets[0].destroy()
  await expect.poll(isTaken).toBe(true)
})

it("says why it cannot start", async () => {
  const cli = sharedCli()
  const { port } = new URL((await startServe(cli)).url)
  const [taken, range, token] = await Promise.all([
    cli.run(["serve", "--port", port]),
    cli.run(["serve", "--port", "65536"]),
    cli.run(["serve", "--port", "0"], { env: { PTYARD_TOKEN: "two words" } }),
  ])
  expect(taken).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^ptyard: .*the port is taken.*\n$/),
  })
  expect(range).toMatchObject({ code: 2, stderr: expect.stringContaining("0 to 65535") })
  expect(token).toMatchObject({ code: 2, stderr: expect.stringContaining("no spaces") })
})

it("warns of every address but loopback", () => {
  for (const address of ["127.0.0.1", "127.8.0.2", "::1", "::ffff:127.0.0.1"])
    expect(warningFor(address)).toBeUndefined()
  for (const address of ["0.0.0.0", "::", "192.0.2.1", "2001:db8::1"]) expect(warningFor(address)).toContain(address)
  expect([urlOf("0.0.0.0", 1), urlOf("::", 1)]).toEqual(["http://127.0.0.1:1", "http://[::1]:1"])
})
