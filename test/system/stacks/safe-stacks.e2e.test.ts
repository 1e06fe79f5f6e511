// What a stack's commands must never lose, leak or claim.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { makeCli } from "../../support/cli.ts"
import { makeProject } from "../../support/project.ts"
import { hangUp, isAlive } from "../../support/system.ts"

const fileWith = (processes) => ({ name: "shop", processes })
const running = async (cli) =>
  (await cli.list()).flatMap(({ stack, name, status }) => (status === "running" ? `${stack}/${name}` : [])).sort()
const stackFiles = ({ home }) =>
  readdirSync(join(home, "stacks"), { recursive: true, encoding: "utf8" }).flatMap((name) =>
    name.endsWith(".json") ? join(home, "stacks", name) : [],
  )

it("keeps the log of a process that is taken out of the file, and says what its stop killed", async () => {
  const stubborn = { command: "trap '' TERM; echo I was here; exec sleep 600", stop: { grace: "100ms" } }
  const cli = makeProject(makeCli(), { "ptyard.yaml": fileWith({ a: stubborn, b: stubborn }) })
  await cli.ok("up", "-d")
  await Promise.all([cli.shows("a", "here"), cli.shows("b", "here")])
  cli.write("ptyard.yaml", fileWith({ b: stubborn }))
  expect((await cli.run(["up", "-d"])).stderr).toMatch(/killed sleep \(\d+\) of "a"/)
  expect(await cli.ok("logs", "a", "--previous")).toContain("I was here")
  expect((await cli.run(["down"])).stderr).toMatch(/killed sleep \(\d+\) of "b"/)
  expect(await cli.ok("why", "b")).toContain("its last stop killed sleep")
})

it("takes two files of one folder for two stacks", async () => {
  const [a, b] = [fileWith({ a: "exec cat" }), fileWith({ b: "exec cat" })]
  const cli = makeProject(makeCli(), { "a.yaml": a, "b.yaml": b, "ptyard.yaml": a })
  for (const file of ["a.yaml", "b.yaml"]) await cli.ok("up", "-d", "-f", file)
  await cli.ok("down")
  expect(await running(cli)).toEqual(["shop/a", "shop@b/b"])
  cli.write("b.yaml", "{ broken")
  await cli.ok("down", "-f", "b.yaml")
  expect(await running(cli)).toEqual(["shop/a"])
  await cli.ok("daemon", "stop")
  cli.write("b.yaml", b)
  await cli.ok("up", "-d", "-f", "b.yaml")
  expect(await running(cli)).toEqual(["shop@b/b"])
  rmSync(cli.path("ptyard.yaml"))
  await cli.ok("down")
  expect(await running(cli)).toEqual([])
})

it("prints no value of .env, and stores none after `down`", async () => {
  const api = { command: 'echo "[$TOKEN $WHO]"; exec cat', port: "auto", ready: { log: "]" } }
  const cli = makeProject(makeCli(), { ".env": "TOKEN=hunter2\n", "ptyard.yaml": fileWith({ api }) })
  expect(Object.keys(JSON.parse(await cli.ok("up", "-d", "--json")).env)).toEqual(["API_PORT"])
  await cli.ok("down")
  expect(stackFiles(cli).filter((path) => readFileSync(path, "utf8").includes("hunter2"))).toEqual([])
  for (const how of ["restart", "stop"]) {
    await cli.ok("daemon", how)
    expect((await cli.run(["restart", "api"], { env: { WHO: how } })).code).toBe(0)
    await cli.shows("api", `[hunter2 ${how}]`)
    await cli.ok("down")
  }
})

it("resumes after a shutdown that signals the programs first, and fails on an empty file", async () => {
  const api = { command: "trap 'exit 0' TERM; echo up; sleep 600 & wait", ready: { log: "up" } }
  const cli = makeProject(makeCli(), { "ptyard.yaml": fileWith({ api, db: "exec cat" }) })
  await cli.ok("up", "--wait")
  const [programs, servers] = [await cli.list(), [await cli.daemonPid(), await cli.keeperPid()]]
  for (const { pid } of programs) process.kill(pid, "SIGTERM")
  await cli.call("awaitExit", { id: "api" })
  hangUp(servers)
  await expect.poll(() => servers.filter(isAlive)).toEqual([])
  await cli.ok("resume")
  expect(await running(cli)).toEqual(["shop/api", "shop/db"])

  await cli.crashBoth()
  const [path] = stackFiles(cli)
  writeFileSync(path, "")
  expect(await cli.run(["resume"])).toMatchObject({ code: 1, stderr: expect.stringContaining(`${path} is empty`) })
})

it("restarts once for watched files that change while there is no daemon, and else not at all", async () => {
  const processes = { a: { command: "exec cat", watch: ["src"] } }
  const cli = makeProject(makeCli(), { "src/one": "", "src/two": "", "ptyard.yaml": fileWith(processes) })
  await cli.ok("up", "--wait")
  const changes = [() => cli.write("src/one", "edited"), () => rmSync(cli.path("src/two"))]
  for (const [index, change] of changes.entries()) {
    await cli.crash(change)
    await expect.poll(() => cli.info("a")).toMatchObject({ run: index + 2, state: "ready" })
  }
  await cli.crash(() => cli.write("src/.one.swp", ""))
  // A second process is ready only after the time that a restart would have taken.
  await cli.sh("clock", "exec cat", "--restart", "always")
  await cli.ok("wait", "clock", "--ready")
  expect(await cli.info("a")).toMatchObject({ run: 3, state: "ready" })
})

it("fails a `down` beside the same stack in the foreground", async () => {
  const cli = makeProject(makeCli(), { "ptyard.yaml": fileWith({ a: "exec cat" }), "b.yaml": fileWith({ b: "cat" }) })
  const up = cli.start(["up", "--plain"])
  await expect.poll(up.stderr).toContain("a is running")
  for (const args of [["down"], ["down", "shop"]])
    expect(await cli.run(args)).toMatchObject({ code: 1, stderr: expect.stringContaining("in the foreground") })
  await cli.ok("down", "-f", "b.yaml")
  up.child.kill("SIGTERM")
  await up.done
})
