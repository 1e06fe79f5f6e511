import { describe, expect, test } from "vitest"
import { ownershipOf } from "./port-owner.ts"
import { choosePorts, withPorts } from "./ports.ts"
import { describeFlaw, flawsOf } from "./validate.ts"

const auto = (...names) => names.map((name) => ({ name, command: "x", port: "auto" }))
const choose = (folder, kept = [], busy = []) =>
  Object.fromEntries(choosePorts({ folder, processes: auto("a", "b") }, new Map(kept), busy))

test("an automatic port depends on the folder and the name, gives way to a busy one, and is kept", () => {
  const first = choose("/one")
  expect(new Set([...Object.values(first), ...Object.values(choose("/two"))]).size).toBe(4)
  expect(choose("/one")).toEqual(first)
  expect(choose("/one", [], [first.a, first.a + 1])).toEqual({ ...first, a: first.a + 2 })
  expect(choose("/one", [["a", 30_000]], [30_000])).toEqual({ ...first, a: 30_000 })
})

test("references are filled in wherever a process has text", () => {
  const [text, argv] = ["${db.port}", ["sh", "${db.port}"]]
  const spec = {
    name: "a",
    port: "auto",
    args: [text],
    env: { DB: text },
    health: { portOf: "db" },
    stop: { command: argv },
    on: { ready: argv },
  }
  expect(withPorts(spec, (name) => ({ a: 1, db: 2 })[name])).toEqual({
    name: "a",
    port: 1,
    args: ["2"],
    env: { PORT: "1", DB: "2" },
    ready: { port: 1 },
    health: { port: 2 },
    stop: { command: ["sh", "2"] },
    on: { ready: ["sh", "2"] },
  })
})

test("a reference to no port is a flaw, unless the stack has no ports at all", () => {
  const user = (text) => ({ name: "web", command: "x", env: { URL: text } })
  expect(flawsOf([user("${server.port}")])).toEqual([])
  expect(flawsOf([...auto("api"), user("${apu.port} ${web.port}")]).map(describeFlaw)).toEqual([
    'web.env.URL: there is no process "apu" whose port this could be; did you mean "api"?',
    'web.env.URL: web has no port; give it one, such as "port: auto"',
  ])
})

describe("a listener outside the process's tree", () => {
  const elsewhere = { name: "api", stack: "shop@other" }
  const sibling = { name: "proxy", stack: "shop" }
  test.each([
    ["another checkout's server", false, "node api.js", { name: "node", session: elsewhere }, false, {}],
    [
      "the same, for a process with a stop command",
      false,
      "x",
      { name: "node", session: elsewhere },
      false,
      { stop: { command: ["y"] } },
    ],
    ["a stranger that came later", false, "node api.js", { name: "python3" }, false, {}],
    ["a container that was there first", false, "redis-server", { name: "docker-proxy" }, true, {}],
    ["an unseen process that was there first", false, "postgres", undefined, true, {}],
    [
      "the machine's own database, where a container was asked for",
      false,
      "docker run -p 1:1 pg",
      { name: "postgres" },
      true,
      {},
    ],
    ["docker's proxy", true, "docker run -p 1:1 pg", { name: "docker-proxy" }, false, {}],
    ["a container that was up already", true, "/bin/sh -c docker compose up", undefined, true, {}],
    ["a container that a script started", true, "./db.sh", { name: "com.docker.backend" }, false, {}],
    ["ssh's shared connection", true, "ssh -NL 1:db:1 host", { name: "ssh" }, true, {}],
    [
      "a stranger, though there is a stop command",
      false,
      "./start",
      { name: "postgres" },
      false,
      { stop: { command: ["./stop"] } },
    ],
    [
      "the stack's own proxy, for a URL",
      true,
      "x",
      { name: "nginx", session: sibling },
      true,
      { ready: { http: "u" } },
    ],
    ["a sibling on the same port", false, "x", { name: "node", session: sibling }, false, { ready: { port: 1 } }],
  ])("%s counts: %s", (_, counts, command, holder, wasOpen, spec) =>
    expect(ownershipOf(spec, "shop", 1, { holder, commands: [command], wasOpen }).counts).toBe(counts),
  )

  test("is named, or said to be unknown", () => {
    const words = (holder) => ownershipOf({}, "shop", 1, { holder, commands: [], wasOpen: false }).words
    expect(words({ name: "node", pid: 7, session: elsewhere })).toBe("port 1 is held by node (pid 7) of shop@other/api")
    expect(words(undefined)).toBe("port 1 is held by a process that ptyard cannot see")
  })
})
