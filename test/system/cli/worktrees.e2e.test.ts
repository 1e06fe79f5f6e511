import { makeWorktree } from "@ptyard/core/promise"
import { RemoteSessions } from "@ptyard/core/remote"
import { Worktree } from "@ptyard/core/stack"
import { Effect, Logger } from "effect"
import { execFileSync } from "node:child_process"
import { existsSync, readdirSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { bin, shareDaemon, startProcess } from "../../support/cli.ts"
import { makeProject } from "../../support/project.ts"

const sharedCli = shareDaemon()

const stackFile = `
name: app
env: { URL: "http://127.0.0.1:\${api.port}", TOKEN: "\${TOKEN:-none}" }
processes:
  install: { command: "echo $API_PORT > installed" }
  api: { command: node api.cjs, port: auto, ready: { http: "http://127.0.0.1:\${PORT}/" }, dependsOn: { install: completed } }
`
const server = `require("http").createServer((_, r) => r.end(process.cwd())).listen(process.env.PORT, "127.0.0.1")`

/** The repository `shop`, with `files` committed. `add` and `remove` call the library, which starts no Node. */
const makeShop = async (files = {}, { daemon = true } = {}) => {
  const all = { ".gitignore": ".env*\ninstalled\nnode_modules\nsecrets/\n", "src/a": "a", "api.cjs": server, ...files }
  const inShop = Object.entries(all).map(([name, content]) => [`shop/${name}`, content])
  const project = makeProject(sharedCli(), Object.fromEntries(inShop))
  const sh = (folder, script) =>
    execFileSync("sh", ["-ec", `git() { command git -c user.name=t -c user.email=t@example.com "$@"; }; ${script}`], {
      cwd: project.path(folder),
      encoding: "utf8",
      stdio: "pipe",
    }).trim()
  sh("shop", "git init -qb main; git add .; git commit -qm first")
  if (daemon) await project.list()
  const use = (effect) => Effect.runPromise(Effect.provide(effect, RemoteSessions.layerHome(project.home)))
  const add = (branch, more = {}, from = "shop") => use(Worktree.add({ branch, cwd: project.path(from), ...more }))
  const remove = (branch, more = {}) => use(Worktree.remove({ branch, cwd: project.path("shop"), ...more }))
  return { ...project, sh, use, add, remove }
}

const sleeper = { command: "sleep", args: ["600"] }

it("add gives a branch its own stack and variables, and rm ends them but keeps the branch and the logs", async () => {
  const { at, run, path, read, sh, list, call, shows } = await makeShop({ "ptyard.yaml": stackFile, ".env": "A=1" })
  const { API_PORT } = JSON.parse((await at("shop", "up", "--wait", "--json")).stdout).env
  const env = { API_PORT, URL: `http://127.0.0.1:${API_PORT}`, TOKEN: "mine" }
  const script = 'echo "$URL $A $TOKEN"; exec sleep 600'
  const added = await run(["worktree", "add", "fix/login", "--", "sh", "-c", script], { cwd: path("shop/src"), env })
  const folder = path("shop.worktrees/fix-login")
  expect(added).toMatchObject({ code: 0, stdout: `${folder}\n` })

  const inside = (await list()).filter(({ workspaceFolder }) => workspaceFolder === folder)
  const url = `http://127.0.0.1:${inside.find(({ name }) => name === "api").port}`
  expect(await (await fetch(url)).text()).toBe(folder)
  await shows(inside.at(-1).id, `${url} 1 mine`)
  expect(read("shop.worktrees/fix-login/installed")).not.toContain(env.API_PORT)
  expect(sh("shop", "git status --porcelain")).toBe("")

  expect(await at("shop.worktrees/fix-login/src", "worktree", "rm", "fix/login")).toMatchObject({ code: 0, stdout: "" })
  expect(existsSync(path("shop.worktrees"))).toBe(false)
  expect(sh("shop", "git branch --list fix/login")).toBe("fix/login")
  expect((await list()).map(({ workspace }) => workspace)).toEqual(["shop", "shop"])
  expect((await call("list", { all: true })).filter(({ archived }) => archived)).toHaveLength(3)
  expect(await (await fetch(env.URL)).text()).toBe(path("shop"))
})

it("add starts a package.json's dev script, or says that its packages must be installed first", async () => {
  const scripts = { dev: "PORT=0 node api.cjs" }
  const { add, at, sh, path } = await makeShop({ "package.json": { scripts } })
  expect((await add("plain")).stack).toBe("plain")
  writeFileSync(path("shop/package.json"), JSON.stringify({ scripts, devDependencies: { vite: "*" } }))
  sh("shop", "git commit -qam vite")
  const { code, stdout, stderr } = await at("shop", "worktree", "add", "needy", "--json", "--", "true")
  expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 0, stack: null, session: { name: "true" } })
  expect(stderr).toContain("run `npm install` and `ptyard up`")
})

it.each(["skip-worktree", "assume-unchanged"])("rm keeps an edit of a file that is marked %s", async (mark) => {
  const { add, remove, sh } = await makeShop()
  await add("b")
  sh("shop.worktrees/b", `git update-index --${mark} src/a; echo mine > src/a`)
  await expect(remove("b")).rejects.toThrow("changed, though git was told not to look: src/a")
  sh("shop.worktrees/b", "printf a > src/a")
  await remove("b")
})

it("the variables of a stack that has gone down do not leak either", async () => {
  const { run, path, list, shows } = await makeShop({ "ptyard.yaml": stackFile })
  const args = ["worktree", "add", "b", "--no-up", "--json", "--", "sh", "-c", 'echo "[$URL$API_PORT$TOKEN]"']
  const { stdout } = await run(args, { cwd: path("shop"), env: { URL: "old", API_PORT: "1", TOKEN: "mine" } })
  const [session] = await list()
  expect(JSON.parse(stdout)).toMatchObject({ name: session.workspace, folder: path("shop.worktrees/b"), stack: null })
  await shows(session.id, "[mine]")
})

it("add takes a local, a remote or a new branch, from any checkout, and refuses other names", async () => {
  const { sh, add, path } = await makeShop()
  sh("shop", "git branch old; git branch theirs; git commit -qm second --allow-empty; git clone -q . ../clone")
  const subject = ({ folder }) => sh(".", `git -C '${folder}' log -1 --format=%s`)
  expect(subject(await add("old"))).toBe("first")
  expect(subject(await add("a/b", {}, "shop.worktrees/old/src"))).toBe("first")
  expect(await add("a-b")).toMatchObject({ folder: path("shop.worktrees/a-b-2") })
  expect(subject(await add("early", { from: "HEAD~" }))).toBe("first")
  await add("theirs", {}, "clone")
  expect(sh("clone.worktrees/theirs", "git rev-parse --abbrev-ref @{upstream}")).toBe("origin/theirs")
  for (const name of ["--force", "-b", "../up", "HEAD", "@{-1}", ""])
    await expect(add(name)).rejects.toThrow("not a valid")
  await expect(add("main")).rejects.toThrow(`checked out already, in ${path("shop")}`)

  sh(".", "git clone -q --bare shop bare.git")
  expect(await add("main", {}, "bare.git")).toMatchObject({ folder: path("bare.worktrees/main") })
  sh("bare.worktrees/main", "echo A=1 > .env")
  expect(await add("new", {}, "bare.git")).toMatchObject({ folder: path("bare.worktrees/new"), copied: [".env"] })
})

it("ignored env files are copied with their modes, but never over a file or where git would see them", async () => {
  const { sh, add, path, read } = await makeShop({
    "ptyard.yaml": "envFile: secrets/dev\nprocesses: { a: sleep 600 }",
    "secrets/dev": "A=1",
    ".env": "A=2",
    "only/.env.local": "A=3",
    "node_modules/x/.env": "",
  })
  sh("shop", "chmod 600 .env; ln -s ../.env src/.env")
  const { copied } = await add("all", { up: false })
  expect(copied.toSorted()).toEqual([".env", "only/.env.local", "secrets/dev", "src/.env"])
  expect(statSync(path("shop.worktrees/all/.env")).mode & 0o777).toBe(0o600)
  expect(readlinkSync(path("shop.worktrees/all/src/.env"))).toBe("../.env")

  sh("shop.worktrees/all", "echo A=4 > .env; git rm -q .gitignore; git add .env; git commit -qm b; git branch other")
  expect(await add("other", { up: false })).toMatchObject({ copied: [] })
  expect(read("shop.worktrees/other/.env")).toBe("A=4\n")
})

it("a stack that cannot be ready fails the add, which says what it leaves", async () => {
  const { sh, add, write, list, path } = await makeShop({ "ptyard.yaml": stackFile })
  await add("first")
  const { port } = (await list()).find(({ name }) => name === "api")
  const commit = (yaml) => {
    write("shop/ptyard.yaml", `processes: ${yaml}`)
    sh("shop", "git commit -qam next")
  }
  commit(`{ web: { command: sleep 600, ready: { port: ${port}, owner: any } } }`)
  await expect(add("probe")).rejects.toThrow(`"web" needs port ${port}, which first/api has`)
  commit(`{ api: { command: "PORT=${port} node api.cjs", ready: { exec: "true" } } }`)
  await expect(add("command")).rejects.toThrow(`"api" needs port ${port}`)
  commit(
    `{ db: sleep 600, job: { command: exit 3, restart: never }, b: { command: ls, dependsOn: { job: completed } } }`,
  )
  await expect(add("broken", sleeper)).rejects.toThrow(
    `left in ${path("shop.worktrees/broken")}, with its stack down and sleep not started`,
  )
  expect((await list()).filter(({ status }) => status === "running")).toMatchObject([{ workspace: "first" }])
})

it("a failed hook is reported with the checkout that it leaves, while its background job still runs", async () => {
  const { add, write, path } = await makeShop()
  write("shop/.git/hooks/post-checkout", "#!/bin/sh\n(while [ -e src ]; do sleep 0.1; done) &\necho broke; exit 1")
  await expect(add("w")).rejects.toThrow(`broke\nthe checkout is left in ${path("shop.worktrees/w")}`)
})

it("rm refuses each kind of unsaved work before it stops anything", async () => {
  const { sh, add, remove, list, path } = await makeShop({ ".env": "A=1" })
  const { folder } = await add("w/x", sleeper)
  sh("shop", "git config status.showUntrackedFiles no")
  for (const [change, undo, words] of [
    ["echo b > src/a", "git checkout -q .", "changed: src/a"],
    ["git mv src/a b", "git reset -q --hard", "changed: b, src/a"],
    ["touch new", "rm new", "untracked: new"],
    ["echo B=2 >> .env", "cp ../../shop/.env .", "other checkouts': .env"],
    ["git checkout -q --detach; git commit -qm c --allow-empty", "git checkout -q w/x", "commits on no branch"],
    ["git worktree add -q node_modules/in", "git worktree remove node_modules/in", "other worktrees inside it"],
    ["git worktree lock --reason busy .", "touch new", "it is locked: busy"],
  ]) {
    sh("shop.worktrees/w-x", change)
    await expect(remove("w/x")).rejects.toThrow(words)
    sh("shop.worktrees/w-x", undo)
  }
  await expect(remove("main", { force: true })).rejects.toThrow("is the main checkout")
  expect(await list()).toMatchObject([{ status: "running" }])
  await remove("w/x", { force: true })
  expect([existsSync(folder), await list()]).toEqual([false, []])

  await add("deleted", sleeper)
  rmSync(path("shop.worktrees/deleted"), { recursive: true })
  await remove("deleted")
  expect([sh("shop", "git worktree list").split("\n").length, await list()]).toEqual([1, []])
})

it("rm keeps what a program saves as it is stopped", async () => {
  const { add, remove, shows, read } = await makeShop()
  const script = "trap 'echo A=1 > .env; exit' TERM; echo set; sleep 600 & wait"
  await shows((await add("w", { command: "sh", args: ["-c", script] })).session.id, "set")
  await expect(remove("w")).rejects.toThrow("they stay stopped")
  expect(read("shop.worktrees/w/.env")).toBe("A=1\n")
})

it("rm works from one of the worktree's own sessions, and refuses a stack in the foreground", async () => {
  const { add, remove, list, start, call, env } = await makeShop({ "ptyard.yaml": "processes: { a: sleep 600 }" })
  const { folder } = await add("w", { ...sleeper, up: false })
  const foreground = start(["up", "--plain"], { cwd: folder })
  await expect.poll(async () => (await list()).filter(({ status }) => status === "running")).toHaveLength(2)
  await expect(remove("w")).rejects.toThrow("is running in the foreground")
  foreground.child.kill()
  await foreground.done
  expect(await list()).toMatchObject([{ status: "running" }])

  const args = ["-c", '"$0" "$1" worktree rm w; exec sleep 600', process.execPath, bin]
  await call("create", { command: "sh", args, cwd: folder, baseEnv: env })
  await expect.poll(list).toEqual([])
  expect(existsSync(folder)).toBe(false)
})

it("closing a worktree's scope ends its sessions, and keeps unsaved work with a warning", async () => {
  const { use, path, write, list } = await makeShop()
  const logged = []
  const work = Effect.gen(function* () {
    for (const branch of ["clean", "dirty"]) yield* Worktree.make({ branch, cwd: path("shop"), ...sleeper })
    write("shop.worktrees/dirty/new", "")
  })
  await use(
    Effect.provide(Effect.scoped(work), Logger.layer([Logger.make(({ message }) => logged.push(`${message}`))])),
  )
  expect([readdirSync(path("shop.worktrees")), await list()]).toEqual([["dirty"], []])
  expect(logged).toEqual([`${path("shop.worktrees/dirty")} has unsaved work, so it is kept\n  untracked: new`])

  const worktree = await makeWorktree({ branch: "promised", cwd: path("shop") })
  expect(await worktree.run({ command: "pwd" })).toMatchObject({ output: `${worktree.folder}\n` })
  await worktree.close()
  expect(existsSync(worktree.folder)).toBe(false)
})

it("race-worktrees.js keeps only the worktree whose tests pass", async () => {
  const { path, env, read } = await makeShop({ "ptyard.yaml": stackFile }, { daemon: false })
  const example = join(import.meta.dirname, "../../../examples/race-worktrees.js")
  const task = "echo $ATTEMPT > answer; [ $ATTEMPT != 3 ] || sleep 600"
  const tests = 'grep -q 2 answer && [ -n "$API_PORT" ]'
  const { code, stdout } = await startProcess(process.execPath, [example, task, tests], { cwd: path("shop"), env }).done
  const kept = readdirSync(path("shop.worktrees"))
  expect([code, stdout]).toEqual([0, kept.map((name) => `${path("shop.worktrees")}/${name}\n`).join("")])
  expect(read(`shop.worktrees/${kept[0]}/answer`)).toBe("2\n")
})
