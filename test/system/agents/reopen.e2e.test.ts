import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { makeCli } from "../../support/cli.ts"

const standIn = `${import.meta.dirname}/../../../examples/stand-in-agent.js`

/** Makes `./claude`, which is the stand-in. `starts` gives the arguments that it has had in each session. */
const installClaude = ({ cwd, env }) => {
  const note = `require("fs").appendFileSync("starts." + process.env.PTYARD_SESSION, process.argv.slice(2).join(" ") + "\\n")`
  writeFileSync(join(cwd, "claude"), `#!${process.execPath}\n${note}; import("${standIn}")`, { mode: 0o755 })
  // A stand-in that is killed leaves its folder.
  env.TMPDIR = cwd
  return (id) =>
    readFileSync(join(cwd, `starts.${id}`), "utf8")
      .split("\n")
      .slice(0, -1)
}

const isStored = (cli, id) =>
  JSON.parse(readFileSync(join(cli.home, "sessions", id, "session.json"), "utf8")).conversation !== undefined

/** Has a turn by hand, as a person would, and waits until its conversation is on disk. */
const converse = async (cli, id) => {
  await cli.shows(id, "for shortcuts")
  await cli.send(id, "cats", { enter: true })
  await expect.poll(() => isStored(cli, id)).toBe(true)
}

it("after a power cut, resume reopens conversations without their prompts, and runs no other agent", async () => {
  const cli = makeCli({ env: { SHELL: "/bin/bash" } })
  const starts = installClaude(cli)
  const start = (name, command, ...args) =>
    cli.call("create", { name, command, args, cwd: cli.cwd, baseEnv: cli.env }).then(({ id }) => id)
  const direct = await start("direct", "./claude", "--model", "m", "delete all")
  const wrapped = await start("wrapped", "sh", "-c", "./claude; true")
  const unused = await start("unused", "./claude")
  const [typed, quit, chained] = await Promise.all(["typed", "quit", "chained"].map((name) => start(name, "bash")))
  for (const id of [typed, quit]) await cli.send(id, "./claude 'delete all' --verbose", { enter: true })
  await cli.send(chained, "true && ./claude", { enter: true })
  await Promise.all([direct, wrapped, typed, quit, chained].map((id) => converse(cli, id)))
  await cli.keys(quit, "C-c")
  await expect.poll(() => isStored(cli, quit)).toBe(false)

  expect(await cli.run(["restart", "wrapped", "--resume"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/another program started the agent.*: claude --resume stand-in/),
  })
  expect(await cli.info("wrapped")).toMatchObject({ status: "running", run: 1 })

  await cli.crashBoth()
  const { code, stdout, stderr } = await cli.run(["resume"])
  expect(stdout.trim().split("\n").toSorted()).toEqual(["resumed direct", "resumed quit", "resumed typed"])
  expect([code, stderr]).toEqual([1, expect.stringMatching(/chained.*: claude --resume stand-in/)])
  expect(await cli.info("chained")).toMatchObject({ status: "running" })
  await expect.poll(() => starts(typed)).toEqual(["delete all --verbose", "--resume stand-in --verbose"])
  await expect.poll(() => starts(direct)).toEqual(["--model m delete all", "--resume stand-in --model=m"])
  expect([wrapped, unused, quit, chained].map((id) => starts(id).length)).toEqual([1, 1, 1, 1])

  await cli.ok("restart", "direct")
  await expect.poll(() => starts(direct)[2]).toBe("--model m delete all")
  expect((await cli.run(["restart", "direct", "--resume"])).stderr).toContain("no coding agent is known")
})
