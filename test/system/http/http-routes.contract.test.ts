import { createOpencodeClient } from "@opencode-ai/sdk/v2/client"
import { describe, expect, it, onTestFinished } from "vitest"
import { isAlive, tempFolder } from "../../support/system.ts"
import { mount } from "../../support/http-server.ts"

const sdkFor = ({ url, token }) => createOpencodeClient({ baseUrl: url, headers: { authorization: `Bearer ${token}` } })

describe("opencode's SDK", () => {
  it("creates, lists, gets, updates and removes a session", async () => {
    const server = await mount()
    const { pty } = sdkFor(server)
    const cwd = tempFolder()
    const args = ["-c", 'echo "$V in $PWD"; read x; stty size; cat']
    const { data: made } = await pty.create({ command: "sh", args, cwd, title: "first", env: { V: "one" } })
    expect(made).toMatchObject({ title: "first", command: "sh", args, cwd, status: "running" })
    expect(isAlive(made.pid)).toBe(true)
    await server.shows(made.id, `one in ${cwd}`)

    const ptyID = made.id
    expect((await pty.list()).data.map(({ id }) => id)).toEqual([ptyID])
    expect((await pty.update({ ptyID, title: "second", size: { rows: 31, cols: 97 } })).data.title).toBe("second")
    expect((await pty.update({ ptyID })).data.title).toBe("second")
    expect((await pty.get({ ptyID })).data).toMatchObject({ id: ptyID, title: "second" })
    await server.ok("POST", `/pty/${ptyID}/keys`, { keys: ["Enter"] })
    await server.shows(ptyID, "31 97")

    expect((await pty.remove({ ptyID })).data).toBe(true)
    expect(isAlive(made.pid)).toBe(false)
    const gone = await pty.get({ ptyID })
    expect([gone.response.status, gone.error.message]).toEqual([404, `no session "${ptyID}"`])
  })

  it("starts the user's shell in the server's folder when given nothing", async () => {
    const { data } = await sdkFor(await mount()).pty.create()
    expect(data).toMatchObject({ cwd: process.cwd(), status: "running", args: ["-l"] })
  })

  it("gets server.connected, then every event of a session in order", async () => {
    const sdk = sdkFor(await mount())
    const abort = new AbortController()
    onTestFinished(() => abort.abort())
    const { stream } = await sdk.event.subscribe({}, { signal: abort.signal })
    expect((await stream.next()).value).toEqual({ type: "server.connected", properties: {} })
    const { id } = (await sdk.pty.create({ command: "sh", args: ["-c", "exit 3"] })).data
    const seen = []
    for await (const event of stream) {
      if (!/updated|heartbeat/.test(event.type)) seen.push(event)
      if (event.type === "pty.exited") await sdk.pty.remove({ ptyID: id })
      if (event.type === "pty.deleted") break
    }
    expect(seen).toMatchObject([
      { type: "pty.created", properties: { info: { id, status: "running" } } },
      { type: "pty.exited", properties: { id, exitCode: 3 } },
      { type: "pty.deleted", properties: { id } },
    ])
  })
})

describe("the routes", () => {
  it("type, press keys, wait and read the screen", async () => {
    const { ok, call, sh } = await mount()
    const id = await sh('read n; echo "got $((n * 2))"; cat', { name: "double" })
    expect(await ok("POST", "/pty/double/send", { text: "21", enter: true })).toBe(true)
    expect(await ok("POST", `/pty/${id}/wait`, { conditions: [{ regex: "got (\\d+)\\s" }] })).toMatchObject({
      groups: ["42"],
    })
    expect(await ok("GET", `/pty/${id}/screen`)).toMatchObject({ text: "21\ngot 42", cols: 80 })
    expect((await ok("GET", `/pty/${id}/screen?cells=true`)).cells[0][0].text).toBe("2")
    expect(await call("POST", `/pty/${id}/wait`, { conditions: [{ text: "never" }], timeout: 50 })).toMatchObject({
      status: 409,
      body: { _tag: "WaitFailed", reason: "timeout", screen: "21\ngot 42" },
    })
    expect(await ok("POST", `/pty/${id}/stop`)).toMatchObject({ status: "exited" })
    expect(await call("POST", `/pty/${id}/send`, { text: "x" })).toMatchObject({
      status: 409,
      body: { _tag: "SessionExited" },
    })
    expect(await ok("POST", `/pty/${id}/restart`)).toMatchObject({ status: "running", run: 2 })
  })

  it("answer an unknown id with 404 and a message", async () => {
    const { call, refused } = await mount()
    const replies = [
      ...["GET", "PUT", "DELETE"].map((method) => call(method, "/pty/nope")),
      call("GET", "/pty/nope/screen"),
      call("POST", "/pty/nope/send", { text: "x" }),
      refused("nope"),
    ]
    for (const reply of replies)
      expect(await reply).toMatchObject({ status: 404, body: { message: 'no session "nope"' } })
  })

  it("answer a bad request with 400 and its cause, and change nothing", async () => {
    const { call, ok, sh, refused } = await mount()
    const id = await sh("cat")
    for (const [method, path, body, cause] of [
      ["POST", "/pty", "{", "JSON"],
      ["POST", "/pty", "[]", "Expected"],
      ["POST", "/pty", { args: "-l" }, "args"],
      ["POST", "/pty", { env: { A: 1 } }, "env"],
      ["POST", "/pty", { command: "no-such-program" }, "no-such-program"],
      ["POST", "/pty", { cwd: "/no/such/folder" }, "/no/such/folder"],
      ["PUT", `/pty/${id}`, { title: "changed", size: { rows: 0, cols: 80 } }, "1 to 1000 rows"],
      ["POST", `/pty/${id}/keys`, { keys: ["Entr"] }, "Enter"],
      ["POST", `/pty/${id}/send`, {}, "text"],
      ["POST", `/pty/${id}/wait`, { conditions: [{ regex: "(" }] }, "("],
      ["POST", `/pty/${id}/wait`, { conditions: [{ text: "never", settled: 1 }] }, "exactly one of text, regex"],
      ["POST", `/pty/${id}/wait`, { conditions: [{ idle: "5s" }] }, "milliseconds (at conditions[0].idle)"],
      ["GET", `/pty/${id}/connect`, undefined, "WebSocket"],
    ]) {
      const message = expect.stringContaining(cause)
      expect(await call(method, path, body), `${path} ${cause}`).toMatchObject({ status: 400, body: { message } })
    }
    for (const query of [{ replay: "all" }, { cols: "80" }, { cols: "1", rows: "1" }]) {
      expect((await refused(id, query)).status).toBe(400)
    }
    expect(await ok("GET", "/pty")).toMatchObject([{ id, title: "sh", rows: 24 }])
  })

  it("read a body as JSON whatever its label", async () => {
    const { call } = await mount()
    const reply = await call(
      "POST",
      "/pty",
      { command: "cat" },
      { "content-type": "application/x-www-form-urlencoded" },
    )
    expect(reply).toMatchObject({ status: 200, body: { command: "cat" } })
  })

  it("let no request set a supervisor's or a client's own fields, nor aim at another session", async () => {
    const { ok, sh, shows } = await mount()
    const other = await sh("cat")
    const internal = { pending: true, hold: true, state: "ready", stack: "s", autoSize: true, baseEnv: { V: "set" } }
    const id = await sh('echo "[$V]"; cat', internal)
    await shows(id, "[]")
    const info = await ok("PUT", `/pty/${id}`, { id: other, title: "t", supervision: { state: "failed" } })
    expect(info).toMatchObject({ id, title: "t", status: "running", state: null, stack: null, autoSize: false })
  })

  it("hide a process until it first runs, and then announce it as created", async () => {
    const { sessions, run, ok, call, events } = await mount()
    const stream = await events("?listed=true")
    const { id } = await run(sessions.create({ command: "cat", pending: true }))
    const never = await run(sessions.create({ command: "cat", pending: true }))
    await run(sessions.remove({ id: never.id }))
    expect(await ok("GET", "/pty")).toEqual([])
    expect((await call("GET", `/pty/${id}`)).status).toBe(404)
    const { pid } = await run(sessions.restart({ id }))
    await expect
      .poll(() => stream.all().slice(0, 3))
      .toMatchObject([
        { type: "server.connected" },
        { type: "pty.listed", properties: { sessions: [] } },
        { type: "pty.created", properties: { info: { id, pid, status: "running" } } },
      ])
  })

  it("send heartbeats on an event stream", async () => {
    const stream = await (await mount({ heartbeat: 20 })).events()
    expect(stream.response.headers["content-type"]).toContain("text/event-stream")
    await expect
      .poll(() => stream.types().slice(0, 3))
      .toEqual(["server.connected", "server.heartbeat", "server.heartbeat"])
  })

  it("search a log for plain text, and refuse a text that is too long", async () => {
    const server = await mount()
    const { id } = await server.ok("POST", "/pty", { command: "sh", args: ["-c", "echo one; echo '中 a(b'; cat"] })
    await server.shows(id, "a(b")
    expect((await server.ok("GET", `/pty/${id}/log?find=a(`)).lines).toMatchObject([{ number: 2, text: "中 a(b" }])
    expect((await server.ok("GET", `/pty/${id}/log?find=${"k".repeat(4096)}`)).lines).toEqual([])
    expect((await server.call("GET", `/pty/${id}/log?find=${"k".repeat(15_000)}`)).status).toBe(400)
  })

  it("describe themselves in OpenAPI", async () => {
    const { paths } = await (await mount()).ok("GET", "/openapi.json")
    expect(Object.keys(paths["/pty/{id}"]).sort()).toEqual(["delete", "get", "put"])
    expect(Object.keys(paths["/pty/{id}"].get.responses)).toEqual(expect.arrayContaining(["200", "401", "403", "404"]))
    expect(paths["/event"].get.responses[200].content).toHaveProperty("text/event-stream")
  })
})

it("serves metrics behind the token, with names as text and no series of a removed session", async () => {
  const { url, token, sessions, run } = await mount()
  const scrape = () => fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } })
  const { id, workspace } = await run(sessions.create({ command: "cat", name: 'a"}\\b' }))
  await run(sessions.restart({ id }))
  await run(sessions.update({ id, supervision: { state: "ready" } }))
  expect((await fetch(`${url}/metrics`)).status).toBe(401)

  const response = await scrape()
  expect(response.headers.get("content-type")).toContain("text/plain; version=0.0.4")
  const text = (await response.text()).replaceAll(`id="${id}",name="a\\"}\\\\b",workspace="${workspace}"`, "A")
  for (const line of ["running{A} 1", "restarts_total{A} 1", 'state{A,state="ready"} 1', 'state{A,state="failed"} 0'])
    expect(text).toContain(`\nptyard_session_${line}\n`)
  expect(text).toMatch(/^ptyard_session_cpu_seconds_total\{A\} [\d.]+$/m)
  expect(text).toMatch(/^ptyard_session_memory_bytes\{A\} \d+$/m)

  await run(sessions.remove({ id }))
  expect(await (await scrape()).text()).toBe("")
})
