import { WaitFailed as EffectWaitFailed } from "@ptyard/core"
import { CannotSpawn, connect, launch, SessionNotFound, WaitFailed } from "@ptyard/core/promise"
import "@ptyard/core/vitest"
import { expect, it, onTestFinished } from "vitest"
import { makeCli } from "../../support/cli.ts"
import { processesWith, uniqueSeconds } from "../../support/system.ts"

const open = async (request) => {
  const session = await launch(request)
  onTestFinished(() => session.close())
  return session
}
const bash = { command: "bash", args: ["--norc"], env: { PS1: "$ " }, size: { cols: 40, rows: 6 } }
const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  )
const firstFrame = ({ stack }) => /^ +at .*/m.exec(stack)[0]

it("runs commands, and ends the whole tree when it is disposed of", async () => {
  const shell = await open(bash)
  const seconds = uniqueSeconds()
  expect(await shell.exec("echo hi; false")).toMatchObject({ output: "hi\n", exitCode: 1 })
  await shell.exec(`nohup sleep ${seconds} >/dev/null 2>&1 &`)
  await expect.poll(() => processesWith(seconds)).not.toEqual([])
  await Promise.all([shell[Symbol.asyncDispose](), shell.close()])
  expect(processesWith(seconds)).toEqual([])
  await expect(shell.exec("true")).rejects.toBeInstanceOf(SessionNotFound)
})

it("fails with the library's errors, at the caller's line and with the screen", async () => {
  const shell = await open(bash)
  await shell.exec("echo shown")
  const error = await failureOf(shell.waitFor({ text: "never", timeout: 0 }))
  expect([error instanceof WaitFailed, WaitFailed, error.reason]).toEqual([true, EffectWaitFailed, "timeout"])
  expect([error.message, firstFrame(error)]).toEqual([
    expect.stringContaining("│ shown\n"),
    expect.stringContaining("promise.contract.test.ts"),
  ])
  const missing = await failureOf(launch({ command: "no-such-program" }))
  expect([missing instanceof CannotSpawn, firstFrame(missing)]).toEqual([
    true,
    expect.stringContaining("promise.contract.test.ts"),
  ])
})

it("an abort ends a command, a wait or a loop with its reason, and the session goes on", async () => {
  const shell = await open(bash)
  const abort = new AbortController()
  const { signal } = abort
  const loop = async () => {
    for await (const line of shell.lines({ follow: true, signal })) if (line === "BEGUN") abort.abort("enough")
  }
  const calls = [
    loop(),
    shell.exec(`sh -c 'echo BE""GUN; exec sleep 600'`, { signal }),
    shell.waitFor({ exit: true, signal }),
  ]
  expect(await Promise.all(calls.map(failureOf))).toEqual(["enough", "enough", "enough"])
  expect(await failureOf(shell.exec("echo no", { signal }))).toBe("enough")
  expect((await shell.exec("echo $?")).output).toBe("130\n")
})

it("gives every byte to a loop", async () => {
  const job = await open({ command: "head", args: ["-c", "3000000", "/dev/zero"], hold: true })
  let bytes = 0
  for await (const data of job.output()) bytes += data.length
  expect([bytes, await job.awaitExit()]).toEqual([3_000_000, { exitCode: 0, signal: null }])
})

it("a connection ends the sessions that it launched, and leaves those that it started or found", async () => {
  const cli = makeCli()
  await cli.sh("found", "cat")
  const daemon = await connect({ home: cli.home })
  onTestFinished(() => daemon.close())
  await (await daemon.get("found")).close()
  await daemon.start({ name: "started", command: "cat" })
  expect((await (await daemon.launch(bash)).exec("echo hi")).output).toBe("hi\n")
  expect(await daemon.list()).toHaveLength(3)
  await daemon.close()
  expect((await cli.list()).map(({ name, status }) => `${name} ${status}`)).toEqual([
    "found running",
    "started running",
  ])
  await expect(daemon.list()).rejects.toMatchObject({ _tag: "Unreachable" })
})

it("the matchers wait, and say what the screen shows when they fail", async () => {
  const script = String.raw`printf 'Loading'; read x; printf '\033[2J\033[HDone 42'; read x; exit 3`
  const job = await open({ command: "sh", args: ["-c", script], size: bash.size })
  const patient = { timeout: 60_000 }
  const brief = { timeout: 50 }
  await expect(job).toShow("Loading", patient)
  await expect(expect(job).toShow("Done", brief)).rejects.toThrow(/"Done"[^]*│ Loading/)
  await expect(expect(job).not.toShow("Loading", brief)).rejects.toThrow(/still shows[^]*│ Loading/)
  await expect(expect(job).not.toExitWith(0, brief)).rejects.toThrow("timed out")
  await Promise.all([
    expect(job).not.toShow("Loading", patient),
    expect(job).toShow(/Done \d+/, patient),
    job.keys("Enter"),
  ])
  expect(await job.screen()).toMatchInlineSnapshot(`
    ┌── 40x6
    │ Done 42
    └──
  `)
  await job.keys("Enter")
  await expect(job).toExitWith(3, patient)
  await expect(expect(job).toExitWith(0)).rejects.toThrow("exited with code 3, not with 0")
  await expect(expect("text").toShow("text")).rejects.toThrow("takes a session")
})
