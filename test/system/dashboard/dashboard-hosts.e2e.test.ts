import { rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { bin, makeCli } from "../../support/cli.ts"

/** Two daemons, and in place of ssh a script that reaches each unless a file says that it is down or silent. */
const twoHosts = () => {
  const [a, b] = [makeCli(), makeCli()]
  const client = makeCli()
  const script = join(client.cwd, "reach")
  writeFileSync(
    script,
    `if [ -e "$1.down" ]; then echo "no route to $1" >&2; exit 255; fi
     if [ -e "$1.silent" ]; then exec cat > /dev/null; fi
     case $1 in a) cd "${a.cwd}";; b) cd "${b.cwd}";; esac
     PTYARD_HOME="$PWD/home" exec "${process.execPath}" "${bin}" daemon proxy`,
  )
  const open = (...hosts) =>
    client.terminal(
      hosts.flatMap((host) => ["--host", host]),
      { size: { cols: 140, rows: 30 }, env: { PTYARD_SSH: `sh ${script}` } },
    )
  return { a, b, open, flag: (name) => join(client.cwd, name) }
}

it("groups sessions by host, marks one that is down until it is back, and starts a session there", async () => {
  const { a, b, open, flag } = twoHosts()
  await Promise.all([a.sh("api", "echo from a; exec cat"), b.sh("api", "echo from b; exec cat")])
  writeFileSync(flag("b.down"), "")
  const board = await open("a", "b")
  await expect.poll(board.text).toMatch(/@a +up.*from a\s.*\n.*● api[^]*@b +down.*\n.*no route to b/)
  rmSync(flag("b.down"))
  await expect.poll(board.text).toMatch(/@b +up.*\n.*● api/)
  await board.type("j")
  await board.shows("│from b")
  await board.type("ncat\tthere\r")
  await board.shows("b:there")
  expect((await b.list()).map(({ name, cwd }) => [name, cwd])).toContainEqual(["there", b.cwd])
})

it("is usable beside a host that never answers", async () => {
  const { a, open, flag } = twoHosts()
  await a.sh("api", "exec cat")
  writeFileSync(flag("b.silent"), "")
  const board = await open("b", "a")
  await board.shows("a:api")
  await board.type("ityped")
  expect((await board.shows("│typed")).text).toMatch(/@b +connecting/)
})

it("names a single host, offers no local stack there, and fails with 4 if it cannot be reached", async () => {
  const { open, flag } = twoHosts()
  writeFileSync(flag("Procfile"), "web: cat\n")
  const board = await open("a")
  await board.shows("ptyard @a")
  await board.type("u")
  await board.shows("no stack file")
  writeFileSync(flag("b.down"), "")
  const failed = await open("b")
  expect((await failed.exit()).exitCode).toBe(4)
  expect(await failed.text()).toContain("no route to b")
})
