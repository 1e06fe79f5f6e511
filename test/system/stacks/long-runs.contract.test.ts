// Ports and log files of real processes, under supervisors that know nothing of each other.
import { Effect, Layer, ManagedRuntime } from "effect"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { ProcessSupervisor, Sessions } from "../../../packages/core/src/index.ts"
import { LocalSessions } from "../../../packages/core/src/local.ts"
import { tempFolder } from "../../support/system.ts"

const makeProgram = (folder) => {
  const runtime = ManagedRuntime.make(Layer.provideMerge(ProcessSupervisor.layer, LocalSessions.layer))
  onTestFinished(() => runtime.dispose())
  const supervise = (use) => runtime.runPromise(ProcessSupervisor.use(use))
  return {
    up: (...processes) => supervise((supervisor) => supervisor.up({ stack: { name: "s", folder, processes } })),
    down: () => supervise((supervisor) => supervisor.down({ stack: "s" })),
    restart: (id) => runtime.runPromise(Effect.asVoid(Sessions.use((sessions) => sessions.restart({ id })))),
  }
}

it("gives programs in one folder different ports before their servers listen, and frees a port with its process", async () => {
  const folder = tempFolder()
  const slow = { name: "web", command: "sleep", args: ["600"], port: "auto" }
  const portIn = async (program) => (await program.up(slow)).processes[0].port
  const programs = [makeProgram(folder), makeProgram(folder), makeProgram(folder)]
  const ports = await Promise.all(programs.map(portIn))
  expect(new Set(ports).size).toBe(3)
  expect(await Promise.all(programs.map(portIn))).toEqual(ports)
  await Promise.all(programs.map((program) => program.down()))
  expect(ports).toContain(await portIn(makeProgram(folder)))
})

it("marks times, replicas and restarts in a log file", async () => {
  const folder = tempFolder()
  const program = makeProgram(folder)
  const replica = { command: "sh", args: ["-c", "echo up; exec cat"], replicaOf: "web" }
  const logFile = { path: "web.log", timestamps: true }
  const path = join(folder, "web.log")
  const linesOf = (name) =>
    (existsSync(path) ? readFileSync(path, "utf8") : "")
      .split("\n")
      .filter((line) => line.includes(name))
      .map((line) => line.replace(/^\d{4}-[\d-]{5}T[\d:.]{12}Z/, "TIME"))
  await program.up({ name: "web-0", ...replica, logFile }, { name: "web-1", ...replica, logFile })
  await expect.poll(() => linesOf("web-")).toHaveLength(2)
  await program.restart("web-1")
  await expect
    .poll(() => linesOf("web-1"))
    .toEqual(["up", "── restarted ──", "up"].map((text) => `TIME web-1 | ${text}`))
  expect(linesOf("web-0")).toEqual(["TIME web-0 | up"])
})
