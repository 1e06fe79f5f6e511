// What opencode's own terminal asks of a server.
import { createOpencodeClient } from "@opencode-ai/sdk/v2/client"
import { describe, expect, it } from "vitest"
import { mount } from "../../support/http-server.ts"
import { makeTickets } from "../../../packages/core/src/http/tickets.ts"

it("takes the token as Basic's password, and as auth_token for a WebSocket alone", async () => {
  const { call, connect, refused, sh, token } = await mount()
  const [right, wrong] = [btoa(`opencode:${token}`), btoa(`${token}:wrong`)]
  const id = await sh("echo hello; cat")
  const status = async (path, authorization) => (await call("GET", path, undefined, { authorization })).status
  expect([await status("/pty", `Basic ${right}`), await status("/pty", `Basic ${wrong}`)]).toEqual([200, 401])
  expect(await status(`/pty?auth_token=${encodeURIComponent(right)}`, undefined)).toBe(401)
  await (await connect(id, { token: "", auth_token: right })).shows("hello")
  expect((await refused(id, { token: "", auth_token: wrong })).status).toBe(401)
})

it("lets a ticket open its own session's socket, once", async () => {
  const { call, connect, refused, sh, token, url } = await mount()
  const [id, other] = [await sh("echo hello; cat"), await sh("cat")]
  const { pty } = createOpencodeClient({
    baseUrl: url,
    headers: { authorization: `Basic ${btoa(`opencode:${token}`)}` },
  })
  const ticketed = async () => ({ token: "", ticket: (await pty.connectToken({ ptyID: id })).data.ticket })
  const query = await ticketed()
  expect((await call("GET", `/pty/${id}?ticket=${query.ticket}`, undefined, { authorization: undefined })).status).toBe(
    401,
  )
  await (await connect(id, query)).shows("hello")
  expect((await refused(id, query)).status).toBe(403)
  expect((await refused(other, await ticketed())).status).toBe(403)
  expect((await refused(id, await ticketed(), { origin: "http://foreign.example" })).status).toBe(403)
})

it("refuses a ticket after a minute", () => {
  let now = 0
  const tickets = makeTickets(() => now)
  const [early, late] = [tickets.issue(["a"]), tickets.issue(["a"])]
  now = 59_999
  expect(tickets.redeem(early.ticket, "a")).toBe(true)
  now = 60_000
  expect(tickets.redeem(late.ticket, "a")).toBe(false)
})

it("answers a named origin's pages, with the token, and no other's", async () => {
  const origin = "https://app.example"
  const { open, connect, sh } = await mount({ allowedOrigins: [origin] })
  const reply = async (method, headers, server = open) => {
    const response = await server(method, "/pty/x/stop", undefined, headers)
    return [response.statusCode, response.headers["access-control-allow-origin"]]
  }
  const asking = { origin, authorization: undefined }
  expect(await reply("OPTIONS", asking)).toEqual([204, origin])
  expect(await reply("POST", asking)).toEqual([401, origin])
  expect(await reply("POST", { origin })).toEqual([404, origin])
  for (const method of ["OPTIONS", "POST"])
    expect(await reply(method, { origin: `${origin}.evil` })).toEqual([403, undefined])
  expect(await reply("POST", { origin }, (await mount()).open)).toEqual([403, undefined])
  await (await connect(await sh("echo hello"), {}, { origin })).shows("hello")
})

describe("a cursor", () => {
  /** Reads a socket as opencode's terminal does. */
  const follow = async (server, id, cursor) => {
    const { frames, socket } = await server.connect(id, { cursor })
    const read = () =>
      frames.reduce(
        ({ text, at, notes }, { data, binary }) =>
          binary
            ? { text, at: JSON.parse(data.subarray(1)).cursor, notes: [...notes, data[0]] }
            : { text: text + data, at: at + `${data}`.length, notes },
        { text: "", at: 0, notes: [] },
      )
    await expect.poll(() => read().notes).toEqual([0])
    return { read, socket, until: (end) => expect.poll(() => read().text.slice(-end.length)).toBe(end) }
  }

  it("counts UTF-16 units, and is answered after the replay", async () => {
    const server = await mount()
    const id = await server.sh("stty -echo; printf '中😀\\033[5nabc'; cat")
    await server.shows(id, "abc")
    for (const [cursor, text] of [
      [0, "中😀abc"],
      [3, "abc"],
      [6, ""],
      [99, ""],
      [-1, ""],
    ])
      expect((await follow(server, id, cursor)).read()).toMatchObject({ text, at: 6 })
    const plain = await server.connect(id)
    await plain.shows("abc")
    expect(plain.frames.some(({ binary }) => binary)).toBe(false)
  })

  it("goes on exactly where a client was, after the buffer has rolled over", async () => {
    const server = await mount()
    const block = "yes 中😀 | head -n 100000; printf 'end%s' $n"
    const id = await server.sh(`stty -echo; while read n; do ${block}; done`)
    const first = await follow(server, id, 0)
    for (const n of "123") {
      first.socket.send(`${n}\r`)
      await first.until(`end${n}`)
    }
    first.socket.close()
    await server.ok("POST", `/pty/${id}/send`, { text: "4", enter: true })
    await server.shows(id, "end4")
    const again = (await follow(server, id, first.read().at)).read()
    expect(again.text === `${"中😀\r\n".repeat(100_000)}end4`).toBe(true)
    for (const cursor of [0, -1]) expect((await follow(server, id, cursor)).read().at).toBe(again.at)
  })
})
