import { execFile, spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import { promisify } from "node:util"
import { expect, it, onTestFinished } from "vitest"
import { makeCli } from "../../support/cli.ts"
import { hasProgram, processesWith, uniqueSeconds } from "../../support/system.ts"

const examples = join(import.meta.dirname, "../../../examples")

/** Starts a process in the daemon. Any input turns its probe from passing to failing, or back. */
const program = `
import { Process } from "@ptyard/core"
import { RemoteSessions } from "@ptyard/core/remote"
import { Effect, Schedule } from "effect"
let isOpen = true
process.stdin.on("data", () => console.log((isOpen = !isOpen)))
await Process.start({
  name: "db", command: "sleep", args: [process.env.SECONDS_TO_SLEEP], port: "auto",
  ready: () => Effect.succeed(isOpen), restart: Schedule.recurs(1),
}).pipe(Effect.map(() => console.log("ready")), Effect.andThen(Effect.never), Effect.scoped,
  Effect.provide(RemoteSessions.layer), Effect.runPromise)
`

const startClient = async (cli) => {
  const seconds = uniqueSeconds()
  const options = { cwd: examples, env: { ...cli.env, SECONDS_TO_SLEEP: seconds }, stdio: ["pipe", "pipe", "inherit"] }
  const client = spawn(process.execPath, ["--input-type=module", "-e", program], options)
  onTestFinished(() => client.kill("SIGKILL"))
  await once(client.stdout, "data")
  const toggleProbe = () => {
    client.stdin.write("x")
    return once(client.stdout, "data")
  }
  return { client, seconds, toggleProbe }
}

it("a process in the daemon obeys the command, outlives a daemon, and dies with its client", async () => {
  const cli = makeCli()
  const { client, seconds, toggleProbe } = await startClient(cli)
  const reaches = (expected) => expect.poll(() => cli.info("db")).toMatchObject(expected)
  const { pid, port } = await cli.info("db")
  await cli.ok("daemon", "restart")
  await reaches({ state: "ready", pid })

  await toggleProbe()
  process.kill(pid, "SIGKILL")
  await reaches({ state: "starting", run: 2, why: expect.stringContaining("it gave false") })
  await toggleProbe()
  await reaches({ state: "ready", run: 2 })

  await cli.ok("stop", "db")
  await cli.ok("daemon", "restart")
  await reaches({ state: "stopped", run: 2 })
  await cli.ok("restart", "db")
  await reaches({ state: "ready", run: 3, port })

  client.kill("SIGKILL")
  await expect.poll(cli.list).toEqual([])
  expect(processesWith(seconds)).toEqual([])
})

it("`resume` does not bring a program's process back", async () => {
  const cli = makeCli()
  const { seconds } = await startClient(cli)
  await cli.ok("daemon", "stop")
  await cli.ok("resume")
  expect(await cli.list()).toEqual([])
  expect(processesWith(seconds)).toEqual([])
})

it("integration.test.js passes", async ({ skip }) => {
  if (!hasProgram("redis-server")) skip("redis-server is not installed")
  const vitest = join(examples, "node_modules/.bin/vitest")
  const { stdout } = await promisify(execFile)(vitest, ["run", "--no-color", "integration"], { cwd: examples })
  expect(stdout).toMatch(/Tests +1 passed \(1\)/)
})
