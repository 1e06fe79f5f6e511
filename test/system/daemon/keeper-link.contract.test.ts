// The daemon's link to a keeper that falls silent, with a stand-in for the keeper.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { createServer } from "node:net"
import { expect, onTestFinished, test, vi } from "vitest"
import { withGuardedForks } from "../../../packages/core/src/keeper/host/guarded-forks.ts"
import { makeRunFolder } from "../../../packages/core/src/home/paths.ts"
import { dialKeeper, KeeperSilent } from "../../../packages/core/src/keeper/client.ts"
import { keeperPath, readLines, writeLine } from "../../../packages/core/src/keeper/protocol.ts"
import { tempFolder } from "../../support/system.ts"

test("a program that the keeper forks after its start has failed is killed and released", async () => {
  const home = tempFolder()
  makeRunFolder(home)
  const server = createServer()
  await once(server.listen(keeperPath(home)), "listening")
  const [[socket], link] = await Promise.all([once(server, "connection"), dialKeeper(home)])
  const program = spawn("sleep", ["600"], { detached: true })
  onTestFinished(() => {
    vi.useRealTimers()
    program.kill("SIGKILL")
    link.close()
    server.close()
  })
  readLines(socket, (request) => {
    if (request.type === "status") writeLine(socket, { type: "answer", n: request.n, result: {} })
    else server.emit(request.type, request)
  })

  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] })
  const use = vi.fn()
  const starting = withGuardedForks(link, () => []).askThen("spawn", { id: "late" }, use)
  const [{ n }] = await once(server, "spawn")
  vi.advanceTimersByTime(10_000)
  vi.useRealTimers()
  await expect(starting).rejects.toThrow(KeeperSilent)

  writeLine(socket, { type: "answer", n, result: { id: "late", pid: program.pid } })
  const [[released], [, signal]] = await Promise.all([once(server, "release"), once(program, "exit")])
  expect([released.id, signal, use.mock.calls]).toEqual(["late", "SIGKILL", []])
})
