import { Layer, Logger, Tracer } from "effect"
import { inspect } from "node:util"
import { expect, it } from "vitest"
import { mount } from "../../support/http-server.ts"
import { openApi } from "../../../packages/core/src/http/api.ts"
import { foreignness } from "../../../packages/core/src/http/guard.ts"

const message = expect.any(String)

it("refuses every route without the token, with a wrong one, and from a foreign origin or host", async () => {
  const { call, ok, sh, token } = await mount()
  const id = await sh("cat")
  const routes = Object.entries(openApi().paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method.toUpperCase(), path.replace("{id}", id)]),
  )
  expect(routes).toContainEqual(["DELETE", `/pty/${id}`])
  for (const [method, path] of routes) {
    for (const [headers, status] of [
      [{ authorization: undefined }, 401],
      [{ authorization: `Bearer ${token}x` }, 401],
      [{ authorization: `Bearer ${token.slice(0, -1)}` }, 401],
      [{ origin: "http://foreign.example" }, 403],
      [{ host: "foreign.example" }, 403],
    ]) {
      expect(await call(method, path, undefined, headers), `${method} ${path}`).toMatchObject({
        status,
        body: { message },
      })
    }
  }
  expect(await ok("GET", "/pty")).toMatchObject([{ id, status: "running", run: 1 }])
})

it("takes ?token= for a WebSocket alone, and guards its upgrade", async () => {
  const { call, connect, refused, sh, token, url } = await mount()
  const id = await sh("echo hello; cat")
  expect((await call("GET", `/pty?token=${token}`, undefined, { authorization: undefined })).status).toBe(401)
  expect(await refused(id, { token: "" })).toMatchObject({ status: 401, body: { message } })
  expect(await refused(id, { token: "wrong" })).toMatchObject({ status: 401, body: { message } })
  expect(await refused(id, {}, { origin: "http://foreign.example" })).toMatchObject({ status: 403, body: { message } })
  await (await connect(id, {}, { origin: url })).shows("hello")
  await (await connect(id, { token: "" }, { headers: { authorization: `Bearer ${token}` } })).shows("hello")
})

it("lets nobody in when the token is empty", async () => {
  const { call } = await mount({ token: "" })
  expect((await call("GET", "/pty", undefined, { authorization: "Bearer " })).status).toBe(401)
})

it.each([
  [{ host: "localhost:9" }, true],
  [{ host: "[::1]:9", origin: "http://[::1]:9" }, true],
  [{ host: "Box.Example", origin: "https://box.example" }, true],
  [{ host: "192.0.2.1:9" }, true],
  [{ host: "192.0.2.2:9" }, false],
  [{}, false],
  [{ host: "localhost.foreign.example" }, false],
  [{ host: "localhost:9@foreign.example" }, false],
  [{ host: "foreign.example:9", origin: "http://foreign.example:9" }, false],
  [{ host: "localhost:9", origin: "http://localhost:10" }, false],
  [{ host: "localhost:9", origin: "null" }, false],
])("takes %j for its own: %s", (headers, own) => {
  expect(foreignness(headers, ["box.example", "::ffff:192.0.2.1"]) === undefined).toBe(own)
})

it("keeps the token out of the server's logs and traces", async () => {
  const logs = []
  const spans = []
  const tracer = Tracer.make({ span: (options) => spans[spans.push(new Tracer.NativeSpan(options)) - 1] })
  const logger = Logger.map(Logger.formatJson, (line) => logs.push(line))
  const server = await mount({}, Layer.merge(Logger.layer([logger]), Layer.succeed(Tracer.Tracer, tracer)))
  const id = await server.sh("true")
  await (
    await server.connect(id)
  ).closed
  await server.refused("nope")
  await server.refused(id, {}, { origin: "http://foreign.example" })
  const recorded = () => inspect([logs, spans.map(({ attributes }) => attributes)], { depth: 5 })
  await expect
    .poll(() => spans.filter(({ attributes }) => `${attributes.get("url.path")}`.endsWith("/connect")))
    .toHaveLength(3)
  expect(logs.join()).toContain("/connect")
  expect(recorded()).not.toContain(server.token)
})

it("refuses a body past 1 MiB, with or without a length", async () => {
  const { call, sh, shows } = await mount()
  const id = await sh("stty raw -echo; echo set; cat >/dev/null")
  await shows(id, "set")
  const body = (bytes) => JSON.stringify({ text: "x".repeat(bytes - '{"text":""}'.length) })
  for (const headers of [{}, { "transfer-encoding": "chunked" }]) {
    expect((await call("POST", `/pty/${id}/send`, body(2 ** 20), headers)).status).toBe(200)
    expect(await call("POST", `/pty/${id}/send`, body(2 ** 20 + 1), headers)).toMatchObject({
      status: 413,
      body: { message },
    })
  }
})

it("refuses streams past the limit, still answers requests, and frees a place when one ends", async () => {
  const { call, connect, events, refused, sh } = await mount({ maxStreams: 2 })
  const id = await sh("cat")
  const wait = async () => (await call("POST", `/pty/${id}/wait`, { conditions: [{ text: "x" }], timeout: 1 })).status
  const [viewer, stream] = [await connect(id), await events()]
  expect(await refused(id)).toMatchObject({ status: 429, body: { message } })
  expect([(await call("GET", "/event")).status, await wait(), (await call("GET", "/pty")).status]).toEqual([
    429, 429, 200,
  ])
  viewer.socket.terminate()
  await expect.poll(wait).toBe(409)
  await connect(id)
  stream.response.destroy()
  await expect.poll(wait).toBe(409)
})
