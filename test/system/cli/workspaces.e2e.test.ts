import { execFileSync } from "node:child_process"
import { readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { makeCli, shareDaemon } from "../../support/cli.ts"
import { makeProject } from "../../support/project.ts"

const sharedCli = shareDaemon()

const stackFile = `
name: app
env: { GREETING: "it's \${api.port}" }
processes:
  api: { command: "echo api of $PWD; exec sleep 600", port: auto, ready: { log: api of } }
`

/** The checkout `shop` with its worktree `fix`, and the folder `notes`, which is in no workspace. */
const makeCheckouts = (cli) => {
  const project = makeProject(cli, { "shop/ptyard.yaml": stackFile, "shop/src/a": "", "notes/a": "" })
  const git = "git -c user.name=t -c user.email=t@example.com"
  execFileSync("sh", ["-c", `git init -qb main; git add .; ${git} commit -qm a; git worktree add -qb fix-it ../fix`], {
    cwd: project.path("shop"),
  })
  const ok = async (folder, ...args) => {
    const { code, stdout, stderr } = await project.at(folder, ...args)
    expect(code, `${args.join(" ")}: ${stderr}`).toBe(0)
    return stdout.trimEnd()
  }
  return { ...project, ok }
}

it("a name never reaches into another worktree, unless it says so", async () => {
  const { at, ok, path, list } = makeCheckouts(makeCli())
  await ok("notes", "start", "-n", "api", "--", "sleep", "600")
  await ok("shop/src", "up", "--wait")
  for (const args of [
    ["wait", "api", "--ready"],
    ["stop", "api"],
    ["logs", "app/"],
  ])
    expect(await at("fix", ...args)).toMatchObject({ code: 3, stderr: expect.stringContaining("is not up here") })
  expect(await at("fix", "down", "app")).toMatchObject({ code: 1 })

  await ok("fix", "up", "--wait")
  expect(await ok("fix", "logs", "app/")).toBe(`api | api of ${path("fix")}`)
  expect(await ok("shop/src", "logs")).toBe(`api | api of ${path("shop")}`)
  expect(await ok("fix", "logs", "shop/api")).toBe(`api of ${path("shop")}`)
  expect(await ok("notes", "-w", "fix", "screen", "api")).toBe(`api of ${path("fix")}`)

  const { port } = (await list()).find(({ workspace }) => workspace === "fix")
  expect(await ok("fix", "port", "api")).toBe(`${port}`)
  const exported = await ok("fix", "env")
  expect(execFileSync("sh", ["-c", `${exported}; echo "$GREETING $API_PORT"`], { encoding: "utf8" })).toBe(
    `it's ${port} ${port}\n`,
  )
  expect(await at("notes", "env", "-w", "../fix", "--", "sh", "-c", "echo $API_PORT; exit 7")).toMatchObject({
    code: 7,
    stdout: `${port}\n`,
  })

  expect(JSON.parse(await ok("notes", "workspaces", "--json"))).toMatchObject([
    { name: "default", folder: null, branch: null, running: 1 },
    { name: "shop", folder: path("shop"), branch: "main", running: 1, attention: 0 },
    { name: "fix", branch: "fix-it" },
  ])
  expect((await ok("fix", "ls")).split("\n").map((row) => row.split(/ +/)[1])).toEqual([
    "WORKSPACE",
    "fix",
    "default",
    "shop",
  ])
  await ok("notes", "down", "-w", "fix")
  expect((await list()).map(({ status }) => status)).toEqual(["running", "running", "exited"])
  expect((await at("fix", "env")).code).toBe(3)
  expect((await at("fix", "daemon", "stop", "-w", "fix")).code).toBe(2)
})

it("a stack beside the folder's own, or in a checkout inside it, is not taken for it", async () => {
  const manifest = { scripts: { dev: "sleep 600" } }
  const stack = { processes: { inner: "sleep 600" } }
  const { at, path, list } = makeProject(makeCli(), {
    "a/package.json": manifest,
    "b/package.json": manifest,
    "b/src/a": "",
    "outer/ptyard.yaml": { processes: { outer: "sleep 600" } },
    "outer/.git/HEAD": "",
    "outer/inner/ptyard.yaml": stack,
    "outer/inner/.git/HEAD": "",
  })
  await at("a", "up", "-d")
  expect(await at("b", "stop", "dev")).toMatchObject({ code: 3, stderr: expect.stringContaining("not up here") })
  await at("a", "up", "-d", "-w", "../b/src")
  await at("outer", "up", "-d")
  await at("outer/inner", "up", "-d")
  await at("outer/inner", "down", "-w", "outer")
  expect((await list()).map(({ cwd, status }) => [cwd, status])).toEqual([
    [path("a"), "running"],
    [path("b"), "running"],
    [path("outer"), "exited"],
    [path("outer/inner"), "running"],
  ])
})

it("a wait for several needs them ready at one time, and a restart fails if it is blocked", async () => {
  const cli = sharedCli()
  const ready = { log: "up" }
  const { at, list } = makeProject(cli, {
    "ptyard.yaml": {
      processes: {
        // The wait's own check of the probe is what lets `early` fail, and only then does `late` become ready.
        early: {
          command: "until [ -e asked ]; do sleep 0.1; done; sleep 0.5; exit 1",
          ready: { exec: "[ ! -e armed ] || touch asked" },
        },
        late: { command: "echo up; exec sleep 600", ready, dependsOn: { early: "ended" } },
        needy: { command: "sleep 600", dependsOn: ["early"], autostart: false },
        task: { command: "echo done", autostart: false },
      },
    },
  })
  await at(".", "up", "-d")
  await at(".", "wait", "early", "--ready")
  const { cwd } = (await list()).find(({ name }) => name === "early")
  writeFileSync(join(cwd, "armed"), "")
  expect(await at(".", "wait", "early", "late", "--ready")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"early"'),
  })
  expect(await at(".", "restart", "needy")).toMatchObject({ code: 1, stderr: expect.stringContaining("is blocked") })
  const restarted = JSON.parse((await at(".", "restart", "./", "task", "--json")).stdout)
  expect(restarted.map(({ name }) => name)).toEqual(["late", "task"])
})

it("each workspace has its own names and its own earlier logs", async () => {
  const cli = sharedCli()
  const { at, ok, path, call } = makeCheckouts(cli)
  const start = (folder, script) =>
    call("create", { name: "job", command: "sh", args: ["-c", script], cwd: path(folder) })
  for (const folder of ["shop", "fix", "shop"]) await cli.succeeds((await start(folder, `echo in ${folder}`)).id)
  expect(await ok("shop", "logs", "job", "--previous")).toBe("in shop")
  expect((await at("fix", "logs", "job", "--previous")).code).toBe(3)
  expect(await ok("fix", "grep", "in", "job")).toBe("job | in fix")
  await cli.succeeds((await call("create", { name: "only", command: "echo", args: ["hi"], cwd: path("shop") })).id)
  expect(await ok("fix", "logs")).toMatch(/^shop\S*\/only +\| hi$/m)

  const ensure = () => ok("notes", "start", "-w", "../shop", "-n", "edit", "--if-absent", "--", "sleep", "600")
  const [first, second] = await Promise.all([ensure(), ensure()])
  expect(second).toBe(first)
  expect(await call("get", { id: first })).toMatchObject({
    cwd: path("shop"),
    workspaceFolder: path("shop"),
    autoSize: true,
  })
  expect((await at("notes", "-w", "../fix", "stop", first)).code).toBe(3)
  expect(JSON.parse(await ok("notes", "why", "edit", "--json")).id).toBe(first)
})

it("wait takes several sessions", async () => {
  const cli = sharedCli()
  await cli.sh("slow", "read _; echo up")
  await cli.sh("failing", "exit 3")
  await cli.sh("quick", "echo up; read _")
  expect(await cli.run(["wait", "failing", "slow", "quick", "--any", "--text", "up"])).toMatchObject({
    code: 0,
    stdout: "quick\n",
  })
  expect(await cli.run(["wait", "slow", "failing", "--all", "--text", "up"])).toMatchObject({ code: 5 })
  const { stderr } = await cli.run(["wait", "slow", "quick", "--any", "--exit", "--timeout", "1ms"])
  expect(stderr.match(/timed out/g)).toHaveLength(2)
  await cli.keys("slow", "Enter")
  expect(await cli.run(["wait", "slow", "failing", "--all", "--exit"])).toMatchObject({ code: 3 })
})

it("a restart follows the link that the caller's shell went through", async () => {
  const cli = sharedCli()
  const { at, path } = makeProject(cli, { "v1/name": "old", "v2/name": "new" })
  symlinkSync("v1", path("current"))
  await at("current", "start", "-n", "app", "--", "cat", "name")
  await cli.shows("app", "old")
  rmSync(path("current"))
  symlinkSync("v2", path("current"))
  await cli.call("restart", { id: "app" })
  await cli.shows("app", "new")
})

it("a session that was stored without a workspace gets that of its folder", async () => {
  const cli = makeCli()
  const { path, call, list } = makeCheckouts(cli)
  await call("create", { command: "true", cwd: path("shop/src") })
  await cli.ok("daemon", "stop")
  const [id] = readdirSync(join(cli.home, "sessions"))
  const file = join(cli.home, "sessions", id, "session.json")
  const record = JSON.parse(readFileSync(file, "utf8"))
  expect(record.info.workspaceFolder).toBe(path("shop"))
  const info = { ...record.info, workspaceFolder: undefined, repository: undefined }
  writeFileSync(file, JSON.stringify({ ...record, info, version: 1, env: {} }))
  rmSync(join(cli.home, "workspaces"), { recursive: true })
  expect(await list()).toMatchObject([{ workspace: "shop", repository: path("shop/.git") }])
})
