// One dashboard over several projects: what it starts where, and with which environment.
import { mkdirSync, realpathSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { bin, shareDaemon } from "../../support/cli.ts"
import { isAlive } from "../../support/system.ts"

const sharedCli = shareDaemon()
const detach = "\x1c"

const stackFile = (version) => `processes:
  api:
    command: echo "v${version} env=$DATABASE_URL file=$SEEN"; exec cat
    env: { SEEN: "\${DATABASE_URL:-none}" }
`

const project = (cli, name) => {
  const cwd = join(realpathSync(cli.cwd), name)
  mkdirSync(join(cwd, "src"), { recursive: true })
  writeFileSync(join(cwd, "ptyard.yaml"), stackFile(1))
  return { cwd, env: { DATABASE_URL: `db-${name}` } }
}

it("gives another project neither its variables nor its folder", async () => {
  const cli = sharedCli()
  const [shop, blog] = [project(cli, "shop"), project(cli, "blog")]
  await cli.run(["up", "-d"], blog)
  const board = await cli.terminal([], { ...shop, size: { cols: 130, rows: 30 } })
  await board.shows("No sessions in shop yet")
  await board.type('cecho "own=$DATABASE_URL."\r')
  await board.shows("own=db-shop.")

  writeFileSync(join(blog.cwd, "ptyard.yaml"), stackFile(2))
  await board.type(`${detach}>u`)
  await board.shows("v2 env=db-blog file=db-blog")
  await board.type('ccd src; echo "other=$DATABASE_URL."\r')
  await board.shows("other=.")

  await board.type(`${detach}|echo "in=\${PWD##*/blog}."; false\r`)
  await board.shows("in=/src.")
  await board.type("\x04")
  const closed = async () => (await cli.call("list", { all: true })).filter(({ archived }) => archived)
  await expect.poll(closed).toMatchObject([{ workspace: "blog", exitCode: 1, attention: null }])
  expect(await cli.ok("logs", (await closed())[0].id)).toContain("in=/src.")
  await board.type("echo back$((6 * 7))\r")
  await board.shows("back42")
})

it("keeps an exited shell listed while what it started runs on", async () => {
  const cli = sharedCli()
  const board = await cli.terminal([], { ...project(cli, "jobs"), size: { cols: 130, rows: 30 } })
  await board.shows("No sessions in jobs yet")
  await board.type("cnohup sleep 600 >/dev/null 2>&1 & exit\r")
  const { text } = await board.shows("runs on")
  expect(text).toContain("0 of 1 running")
  const pid = Number(/sleep \((\d+)\) runs on/.exec(text)[1])
  expect(isAlive(pid)).toBe(true)
  await board.type("dy")
  await board.shows("No sessions in jobs yet")
  expect(isAlive(pid)).toBe(false)
})

it("opens from a deleted folder", async () => {
  const cli = sharedCli()
  const board = await cli.shell("mkdir gone; cd gone; rmdir ../gone; ptyard")
  await board.shows("q quit")
})

it("is not opened by an up inside one of its own sessions", async () => {
  const cli = sharedCli()
  const { cwd } = project(cli, "wiki")
  await cli.run(["start", "-n", "pane", "--", process.execPath, bin, "up"], { cwd })
  await cli.ok("wait", "wiki/pane", "--exit")
  expect(await cli.ok("screen", "wiki/pane")).toMatch(/^\w+ +api$/)
})
