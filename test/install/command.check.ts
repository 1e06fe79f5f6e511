// Installs the command in every supported way, outside the checkout, and uses what was installed.
import { readFileSync, realpathSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest"
import root from "../../package.json" with { type: "json" }
import { openTerminal, startProcess } from "../support/cli.ts"
import { processesWith, tempFolder, uniqueSeconds } from "../support/system.ts"
import { makeMachine, shellScripts } from "./machine.ts"

const machine = await makeMachine()
const { folder, run, repository, clone, newProject, pack } = machine
afterAll(machine.remove)

/** A capture, a daemon session, the dashboard, the page and the keeper: each needs other files. */
const expectWorking = async (bin) => {
  const cwd = tempFolder()
  const home = { PTYARD_HOME: join(cwd, "home") }
  const ptyard = async (...args) => (await run(cwd, [bin, ...args], home)).stdout.trim()
  onTestFinished(() => ptyard("daemon", "stop"))

  expect(await ptyard("--version")).toBe(root.version)
  expect(await ptyard("capture", "--until", "42", "--", "sh", "-c", "echo $((6 * 7))")).toBe("42")

  await ptyard("start", "-n", "shell", "--", "bash", "--norc")
  expect(await ptyard("exec", "shell", "echo $((6 * 7))")).toBe("42")
  expect(await ptyard("screen", "shell")).not.toContain("eval")
  await ptyard("rm", "shell")

  // The program ignores the hang-up, so it is left unless a daemon ends it.
  const seconds = uniqueSeconds()
  await ptyard("start", "-n", "sum", "--", "sh", "-c", `trap "" HUP; read x; echo "sum $(($x))"; sleep ${seconds}`)
  await ptyard("send", "sum", "20 + 22", "--enter")
  await ptyard("wait", "sum", "--text", "sum 42")

  const dashboard = await openTerminal({ command: bin, cwd, baseEnv: { ...machine.env, ...home } })
  await dashboard.shows("sum 42")
  await dashboard.keys("q")
  expect((await dashboard.exit()).exitCode).toBe(0)

  const server = startProcess(bin, ["serve", "--port", "0", "--json"], { cwd, env: { ...machine.env, ...home } })
  await expect.poll(server.stdout).toContain("\n")
  const { origin } = new URL(JSON.parse(server.stdout()).url)
  expect(await (await fetch(origin)).text()).toContain("main.js")
  server.child.kill()
  await server.done

  expect(processesWith(seconds)).not.toEqual([])
  process.kill(JSON.parse(await ptyard("daemon", "status", "--json")).pid, "SIGKILL")
  await ptyard("send", "sum", "still here")
  await ptyard("wait", "sum", "--screen", "--text", "sum 42\nstill here")
  await ptyard("daemon", "stop")
  await expect.poll(() => processesWith(seconds)).toEqual([])
}

const installGlobally = async (name, ...args) => {
  await run(folder(name), ["npm", "install", "--global", "--prefix", folder(name), ...args])
  return join(folder(name), "bin/ptyard")
}

test("the machine has no compiler and no pnpm", async () => {
  const look = "for name in node cc c++ gcc g++ clang make pnpm; do command -v $name >/dev/null && echo $name; done; :"
  expect((await run(repository, ["sh", "-c", look])).stdout).toBe("node\n")
})

describe("a fresh clone", () => {
  const steps = ({ stderr }) => [...stderr.matchAll(/running the (\w+) step/g)].map(([, name]) => name)
  const capture = (script) => [..."npm start --silent -- capture --size 300x10 -- sh -c".split(" "), script]
  const start = capture("echo $((6 * 7))")
  const oneTest = ["npm", "test", "--", "test/surface/version.test.ts"]
  let checkout
  beforeAll(async () => {
    checkout = await clone("checkout")
  })

  test("npm start sets up, runs the command, and leaves git with nothing to report", async () => {
    const result = await run(checkout, start)
    expect([steps(result), result.stdout]).toEqual([["install", "build"], "42\n"])
    expect((await run(checkout, ["git", "status", "--porcelain"])).stdout).toBe("")
  })

  test("npm start and npm test then skip the set-up", async () => {
    expect(steps(await run(checkout, start))).toEqual([])
    expect(steps(await run(checkout, oneTest))).toEqual([])
  })

  test("a program that npm start runs has the caller's folder, and none of npm's variables", async () => {
    const script = 'pwd; echo "$npm_config_prefix$npm_lifecycle_event$npm_package_name"; command -v vitest; echo end'
    const cwd = join(checkout, "docs")
    const { stdout } = await run(cwd, capture(script))
    expect(stdout).toBe(`${cwd}\n\nend\n`)
  })

  test("they skip it under another Node too", async ({ skip }) => {
    const other = process.env.PTYARD_OTHER_NODE
    if (!other) skip("PTYARD_OTHER_NODE does not name another version's node")
    const path = { PATH: `${dirname(other)}:${machine.env.PATH}` }
    expect((await run(checkout, ["node", "--version"], path)).stdout.trim()).not.toBe(process.version)
    const result = await run(checkout, start, path)
    expect([steps(result), result.stdout]).toEqual([[], "42\n"])
    expect(steps(await run(checkout, oneTest, path))).toEqual([])
  })

  test("a changed source file is built, with no new install", async () => {
    writeFileSync(join(checkout, "packages/core/src/index.ts"), "// A change.\n", { flag: "a" })
    expect(steps(await run(checkout, start))).toEqual(["build"])
  })

  test("npm test sets up by itself", async () => {
    expect(steps(await run(await clone("tested"), oneTest))).toEqual(["install", "build"])
  })
})

describe("the command", () => {
  let packed
  beforeAll(async () => {
    packed = await pack(await clone("packed"))
  })

  test("its tarball holds the bundle and nothing else", () => {
    expect(packed.files.filter((path) => !/^packages\/cli\/dist\/[\w-]+\.[cm]?js$/.test(path))).toEqual([
      "CHANGELOG.md",
      "LICENSE",
      "README.md",
      "package.json",
      "packages/cli/dist/THIRD-PARTY-LICENSES.txt",
      "packages/cli/dist/package.json",
      ...["icon.svg", "index.html", "main.js", "style.css"].map((name) => `packages/cli/dist/page/${name}`),
      ...shellScripts.map((name) => `packages/cli/dist/${name}`),
      "packages/core/ptyard.schema.json",
      "packages/core/settings.schema.json",
    ])
  })

  test("works from npm install -g TARBALL, and comes with the licences of what is bundled", async () => {
    const bin = await installGlobally("from-tarball", packed.tarball)
    await expectWorking(bin)
    const licenses = readFileSync(join(dirname(realpathSync(bin)), "THIRD-PARTY-LICENSES.txt"), "utf8")
    for (const name of ["effect", "ink", "react", "yoga-layout", "yaml", "@xterm/headless", "@xterm/xterm"]) {
      expect(licenses).toMatch(new RegExp(`^${name} \\d.*\n\n(.*\n){0,3}Copyright`, "m"))
    }
  })

  test("works from npm install git+file://…", async () => {
    const project = newProject("from-git")
    await run(project, ["npm", "install", `git+file://${repository}`])
    await expectWorking(join(project, "node_modules/.bin/ptyard"))
  })

  test("works from npm install -g --install-links git+file://…", async () => {
    await expectWorking(await installGlobally("from-git-globally", "--install-links", `git+file://${repository}`))
  })
})
