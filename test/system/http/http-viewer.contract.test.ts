import { isUtf8 } from "node:buffer"
import { createHash } from "node:crypto"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { tempFolder } from "../../support/system.ts"
import { mount } from "../../support/http-server.ts"

const viewers = ({ ok }, id) => expect.poll(async () => (await ok("GET", `/pty/${id}`)).viewers)

it("gives 100 clients the same text: the buffer, then live output, then 1000", async () => {
  const server = await mount()
  const id = await server.sh("stty -echo; echo before; read x; seq 20000; printf '中 end'")
  await server.shows(id, "before")
  const clients = await Promise.all(Array.from({ length: 100 }, () => server.connect(id)))
  clients[57].socket.send("\r")
  const wanted = `before\r\n${Array.from({ length: 20_000 }, (_, index) => `${index + 1}\r\n`).join("")}中 end`
  for (const client of clients) {
    expect((await client.closed).code).toBe(1000)
    expect(client.text() === wanted).toBe(true)
  }
})

it("replays an ended session in text frames, with bytes that are not UTF-8 replaced", async () => {
  const server = await mount()
  const cwd = tempFolder()
  writeFileSync(
    join(cwd, "f"),
    Buffer.concat([Buffer.from("中😀".repeat(40_000)), Buffer.alloc(70_000, 0xff), Buffer.of(0xe4, 0x21)]),
  )
  const id = await server.sh("cat f", { cwd })
  await server.exited(id)
  const client = await server.connect(id)
  expect((await client.closed).code).toBe(1000)
  expect(client.frames.every(({ data, binary }) => !binary && data.length <= 65_536 && isUtf8(data))).toBe(true)
  expect(client.text() === "中😀".repeat(40_000) + "\ufffd".repeat(70_001) + "!").toBe(true)
})

it("takes terminal queries out of the buffer and of live output", async () => {
  const server = await mount()
  const id = await server.sh("stty -echo; printf 'a\\033[6nb'; read x; printf '\\033[cc\\033]11;?\\007d'")
  await server.shows(id, "ab")
  const client = await server.connect(id)
  client.socket.send("\r")
  await client.closed
  expect(client.text()).toBe("abcd")
})

it("starts from the screen on request, at the client's size", async () => {
  const server = await mount()
  const id = await server.sh("printf 'gone\\r\\033[Kkept\\033[?2004h'; read x; stty size; cat")
  await server.shows(id, "kept")
  const client = await server.connect(id, { replay: "screen", cols: "91", rows: "17" })
  client.socket.send("\r")
  await client.shows("17 91")
  expect(client.text()).toMatch(/kept.*2004/s)
  expect(client.text()).not.toContain("gone")
})

it("stays open through a restart, and closes with 1000 on removal, after the last output", async () => {
  const server = await mount()
  const id = await server.sh("trap 'echo bye; exit' TERM; echo up; while :; do sleep .05; done")
  const client = await server.connect(id)
  await client.shows("up")
  await server.ok("POST", `/pty/${id}/restart`)
  await expect.poll(client.text).toMatch(/up.*bye.*up/s)
  await server.ok("DELETE", `/pty/${id}`)
  expect((await client.closed).code).toBe(1000)
  expect(client.text()).toMatch(/up.*bye.*up.*bye/s)
})

it("types every byte in order, for a program that reads late and a client that has left", async () => {
  const server = await mount()
  const cwd = tempFolder()
  const bytes = Buffer.alloc(10_000_000, Buffer.from(Array.from({ length: 251 }, (_, index) => index)))
  const hash = "$(command -v sha256sum || echo shasum -a 256)"
  const id = await server.sh(
    `stty raw -echo -iexten; echo set; until [ -e go ]; do sleep .05; done; head -c ${bytes.length} | ${hash}; cat`,
    { cwd },
  )
  await server.shows(id, "set")
  const { socket } = await server.connect(id)
  for (let at = 0; at < bytes.length; at += 500_000) socket.send(bytes.subarray(at, at + 500_000))
  socket.close()
  // An empty write is refused only when more waits than the queue holds, which is when the socket is held back.
  await expect.poll(async () => (await server.call("POST", `/pty/${id}/send`, { text: "" })).status).toBe(429)
  writeFileSync(join(cwd, "go"), "")
  await server.shows(id, createHash("sha256").update(bytes).digest("hex"))
})

it("closes with 1013, rather than lose input unseen, when many clients overfill the queue", async () => {
  const server = await mount()
  const id = await server.sh("stty raw -echo; echo set; exec sleep 600")
  await server.shows(id, "set")
  const clients = await Promise.all(Array.from({ length: 10 }, () => server.connect(id)))
  for (const { socket } of clients) socket.send(Buffer.alloc(2 ** 20))
  const reason = "the program is not reading its input"
  expect(await Promise.race(clients.map(({ closed }) => closed))).toEqual({ code: 1013, reason })
})

it("closes with 1009 on a message past 1 MiB", async () => {
  const server = await mount()
  const client = await server.connect(await server.sh("cat"))
  client.socket.send(Buffer.alloc(2 ** 20 + 1))
  expect((await client.closed).code).toBe(1009)
})

it("drops a peer that answers no ping, and keeps one that does", async () => {
  const server = await mount({ heartbeat: 200 })
  const id = await server.sh("cat")
  const live = await server.connect(id)
  const dead = await server.connect(id, {}, { autoPong: false })
  expect((await dead.closed).code).toBe(1006)
  await viewers(server, id).toBe(1)
  live.socket.send("still here")
  await live.shows("still here")
})

it("holds nobody up for a stalled peer, keeps little for it, and brings it back with a snapshot", async () => {
  const server = await mount({ heartbeat: "1 hour" })
  const total = 40_000_000
  const id = await server.sh(`read x; yes ${"x".repeat(70)} | head -c ${total}; echo; echo END; cat`)
  const [slow, other] = [await server.connect(id), await server.connect(id)]
  await viewers(server, id).toBe(2)
  slow.socket.pause()
  other.socket.send("\r")
  await expect
    .poll(() => Buffer.concat(other.frames.slice(-2).map(({ data }) => data)).includes("END"), { timeout: 100_000 })
    .toBe(true)
  slow.socket.resume()
  await slow.shows("END")
  // All that it gets from before the snapshot lay in the kernel's buffers or ours.
  expect(slow.text().length).toBeLessThan(total / 2)
  expect(slow.text().split("\x1bc\x1b[?25h").slice(1).at(-1)).toContain("END")
  slow.socket.send("back")
  await slow.shows("back")
})

it("sends a client that acknowledges at most 10,000 undrawn lines, and then a snapshot", async () => {
  const server = await mount()
  const id = await server.sh("echo ready; read x; yes | head -n 30000; echo end; cat")
  const client = await server.connect(id, { client: "slow" })
  await client.shows("ready")
  client.socket.send(Buffer.from("\r"))
  await server.shows(id, "end")
  const output = () => client.frames.filter(({ binary }) => !binary)
  const linesSent = () => output().reduce((sum, { data }) => sum + `${data}`.split("y\r\n").length - 1, 0)
  await expect
    .poll(() => {
      // Nothing is drawn until the output has come to a halt, which two heartbeats in a row show.
      if (client.frames.slice(-2).every(({ binary }) => binary)) client.socket.send(`{"drawn":${output().length}}`)
      return client.text()
    })
    .toContain("end")
  // The snapshot has 1,024 of them.
  expect(linesSent()).toBeLessThan(11_100)
})
