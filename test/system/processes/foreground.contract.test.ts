import { launch } from "@ptyard/core/promise"
import { once } from "node:events"
import { createServer } from "node:net"
import { expect, it, onTestFinished } from "vitest"
import { fromPs, readForeground } from "../../../packages/core/src/process/foreground.ts"
import { listenersFromLsof } from "../../../packages/core/src/process/listeners.ts"
import { folderFromLsof } from "../../../packages/core/src/process/sampler.ts"
import { hasProgram } from "../../support/system.ts"

it("ps names the same foreground as this platform's own way", async () => {
  const shell = await launch({ command: "bash", args: ["--norc"] })
  onTestFinished(() => shell.close())
  await shell.send("sleep 600", { enter: true })
  const { pid } = await shell.info()
  await expect.poll(async () => (await fromPs(pid)).argv).toEqual(["sleep", "600"])
  expect(await readForeground(pid)).toEqual(await fromPs(pid))
})

it.skipIf(!hasProgram("lsof"))("lsof names a port's holder and a process's folder", async () => {
  const server = createServer().listen(0, "127.0.0.1")
  onTestFinished(() => {
    server.close()
  })
  await once(server, "listening")
  const { port } = server.address()
  expect(await listenersFromLsof()).toContainEqual({ port, id: expect.any(String), pids: [process.pid] })
  expect(await folderFromLsof(process.pid)).toBe(process.cwd())
})
