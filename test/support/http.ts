// Real clients for a server of the test's own.
import { once } from "node:events"
import { request } from "node:http"
import { text } from "node:stream/consumers"
import { expect, onTestFinished } from "vitest"
import { WebSocket } from "ws"

export const makeClient = (url, token) => {
  const authorization = `Bearer ${token}`

  /** Opens a request. Unlike `fetch`, this sends any header as given, and leaves out a header that is `undefined`. */
  const open = async (method, path, body = undefined, extra = {}) => {
    const headers = Object.fromEntries(Object.entries({ authorization, ...extra }).filter(([, value]) => value))
    const sent = request(url + path, { method, headers, agent: false }).on("error", () => {})
    onTestFinished(() => {
      sent.destroy()
    })
    sent.end(typeof body === "object" ? JSON.stringify(body) : body)
    return (await once(sent, "response"))[0]
  }
  const read = async (response) => ({ status: response.statusCode, body: JSON.parse(await text(response)) })
  const call = async (method, path, body = undefined, headers = {}) => read(await open(method, path, body, headers))
  const ok = async (method, path, body = undefined) => {
    const reply = await call(method, path, body)
    expect(reply.status, JSON.stringify(reply.body)).toBe(200)
    return reply.body
  }

  const dial = (id, query = {}, options = {}) => {
    const address = `${url.replace("http", "ws")}/pty/${id}/connect?${new URLSearchParams({ token, ...query })}`
    const socket = new WebSocket(address, options).on("error", () => {})
    onTestFinished(() => socket.terminate())
    return socket
  }

  return {
    url,
    token,
    open,
    call,
    ok,
    /** Starts `sh -c script`, and gives its id. */
    sh: async (script, fields = {}) =>
      (await ok("POST", "/pty", { command: "sh", args: ["-c", script], ...fields })).id,
    shows: (id, text) => ok("POST", `/pty/${id}/wait`, { conditions: [{ text, screen: true }], timeout: 60_000 }),
    exited: (id) => ok("POST", `/pty/${id}/wait`, { conditions: [{ exit: true }] }),
    connect: async (id, query = {}, options = {}) => {
      const socket = dial(id, query, options)
      const frames = []
      socket.on("message", (data, binary) => frames.push({ data, binary }))
      const closed = new Promise((done) => socket.on("close", (code, reason) => done({ code, reason: `${reason}` })))
      await once(socket, "open")
      const received = () => Buffer.concat(frames.map(({ data }) => data)).toString()
      return { socket, frames, closed, text: received, shows: (text) => expect.poll(received).toContain(text) }
    },
    /** The reply to an upgrade that is to be refused. */
    refused: (id, query = {}, options = {}) =>
      new Promise((resolve, reject) => {
        dial(id, query, options)
          .on("unexpected-response", (_, response) => resolve(read(response)))
          .on("open", () => reject(new Error("the upgrade was accepted")))
      }),
    /** Follows `/event`, and returns after its first event. */
    events: async (query = "") => {
      const response = await open("GET", `/event${query}`)
      let received = ""
      response.setEncoding("utf8").on("data", (data) => (received += data))
      const ended = new Promise((done) => response.on("error", () => {}).on("close", () => done(response.complete)))
      const all = () => Array.from(received.matchAll(/^data: (.*)\n\n/gm), ([, json]) => JSON.parse(json))
      await expect.poll(all).not.toEqual([])
      return { response, ended, all, types: () => all().map(({ type }) => type) }
    },
  }
}

/** Runs `ptyard serve` on a free loopback port, and gives a client for it. */
export const startServe = async (cli, { args = [], before = [], port = 0, ...options } = {}) => {
  const server = cli.start([...before, "serve", "--port", `${port}`, "--json", ...args], options)
  await expect.poll(() => server.stdout() || server.stderr(), { timeout: 60_000 }).toContain("}\n")
  const { url, token } = JSON.parse(server.stdout())
  return { ...makeClient(url, token), server }
}
