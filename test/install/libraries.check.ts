// Installs the libraries from their tarballs into new projects, and uses them there.
import { buildSync } from "esbuild"
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest"
import root from "../../package.json" with { type: "json" }
import core from "../../packages/core/package.json" with { type: "json" }
import { blocksOf, readPage } from "../docs/pages.ts"
import { openTerminal, startProcess } from "../support/cli.ts"
import { hasProgram, processesWith, tempFolder, uniqueSeconds } from "../support/system.ts"
import { makeMachine, shellScripts } from "./machine.ts"

const machine = await makeMachine()
const { run, clone, newProject, pack } = machine
afterAll(machine.remove)

const groupBy = (items, keyOf) =>
  [...items].reduce((groups, item) => groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]), new Map())

describe("the libraries, in a new project beside effect", () => {
  const range = core.peerDependencies.effect
  const oldest = range.replace(/^\D+/, "")
  const entries = Object.keys(core.exports)
    // `./vitest` loads only under vitest, as in `shell.test`.
    .filter((path) => !path.endsWith(".json") && path !== "./vitest")
    .map((path) => core.name + path.slice(1))
  const sampleOf = (page) => blocksOf(readPage(page), "ts")[0].text
  const programs = {
    python: sampleOf("packages/core/README.md"),
    dashboard: sampleOf("packages/dashboard/README.md"),
    entries: [...entries, "@ptyard/dashboard"].map((name, index) => `export * as _${index} from "${name}"`).join("\n"),
    promises: blocksOf(readPage("docs/reference/promises.md"), "ts")[0].text,
    "shell.test": `import { launch } from "@ptyard/core/promise"
      import "@ptyard/core/vitest"
      import { expect, test } from "vitest"

      test.for(["42", "43"])("shows %s", { timeout: 60_000 }, async (text) => {
        await using shell = await launch({ command: "bash", args: ["--norc"] })
        await shell.exec("echo $((6 * 7))")
        await expect(shell).toShow(text, { timeout: 0 })
      })`,
    // Requests, answers, an error, bytes and streams: each kind of message that the daemon's protocol has.
    tour: `
      import { Session, Sessions } from "@ptyard/core"
      import { LocalSessions } from "@ptyard/core/local"
      import { RemoteSessions } from "@ptyard/core/remote"
      import { Effect, Stream } from "effect"

      const program = Effect.gen(function* () {
        const shell = yield* Session.spawn({ command: "bash", args: ["--norc"] })
        const { output } = yield* shell.exec("echo $((6 * 7))é")
        const failure = yield* Effect.flip(shell.waitFor({ text: "never", timeout: 0 }))
        const [screen] = yield* Stream.runCollect(Stream.take((yield* Sessions).view({ id: shell.id }), 1))
        yield* shell.write(new TextEncoder().encode("echo {1..20000}; exit 3\\r"))
        const printed = yield* Stream.mkString(Stream.decodeText(shell.output))
        const { exitCode } = yield* shell.awaitExit
        const isShown = screen.text.includes("42é") && !screen.text.includes("eval")
        console.log(output.trim(), failure._tag, isShown, printed.includes("19999 20000"), exitCode)
      })
      const layer = process.argv[2] === "remote" ? RemoteSessions.layer : LocalSessions.layer
      void Effect.runPromise(program.pipe(Effect.scoped, Effect.provide(layer)))`,
    readers: `
      import { SessionsHttp } from "@ptyard/core/http"
      import { Settings } from "@ptyard/core/settings"
      import { StackFile } from "@ptyard/core/stack"
      import { Effect } from "effect"

      const isLoaded = [SessionsHttp, Settings].every((each) => Object.keys(each).length > 0)
      void Effect.runPromise(StackFile.load(".")).then(({ stack }) => console.log(stack.processes[0]?.name, isLoaded))`,
    sleeper: `
      import { Session } from "@ptyard/core"
      import { LocalSessions } from "@ptyard/core/local"
      import { RemoteSessions } from "@ptyard/core/remote"
      import { Effect } from "effect"

      const program = Effect.gen(function* () {
        const session = yield* Session.spawn({ command: "sh", args: ["-c", 'trap "" HUP; echo up; sleep $NAP'] })
        yield* session.waitFor({ text: "up" })
        console.log("running")
        yield* session.awaitExit
      })
      const layer = process.argv[2] === "remote" ? RemoteSessions.layer : LocalSessions.layer
      await Effect.runPromise(program.pipe(Effect.scoped, Effect.provide(layer)))`,
  }
  const project = newProject("libraries")
  const projects = { newest: project, oldest: newProject("libraries-oldest") }
  const ends = Object.keys(projects)
  const toured = "42é WaitFailed true true 3\n"
  const packed = {}
  const compiled = {}
  let command

  beforeAll(async () => {
    const checkout = await clone("packed-libraries")
    for (const name of ["dashboard", "core"]) packed[name] = await pack(join(checkout, "packages", name))
    const tools = ["typescript", "@types/node", "vitest"].map((name) => `${name}@${root.devDependencies[name]}`)
    command = join(checkout, root.bin.ptyard)
    const inkApp = blocksOf(readPage("docs/reference/dashboard.md"), "tsx")[0].text
    const strict = { strict: true, skipLibCheck: false, module: "nodenext", target: "es2023", types: ["node"] }
    const setUp = async (end, effect) => {
      const cwd = projects[end]
      // The project has its Effect, Ink and React first, as a user's would.
      await run(cwd, ["npm", "install", "--prefer-online", "--save-exact", `effect@${effect}`, "ink@8", "react"])
      await run(cwd, ["npm", "install", packed.core.tarball, packed.dashboard.tarball, ...tools])
      for (const [name, text] of Object.entries(programs)) writeFileSync(join(cwd, `${name}.ts`), text)
      writeFileSync(join(cwd, "ink-app.tsx"), inkApp)
      // vitest 5 needs `Map.groupBy` to print a failure, and Node 20 lacks it.
      writeFileSync(join(cwd, "vitest.config.js"), `Map.groupBy ??= ${groupBy}\nexport default {}`)
      writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify({ compilerOptions: { ...strict, jsx: "react-jsx" } }))
      compiled[end] = await run(cwd, ["node_modules/.bin/tsc"]).then(({ stdout }) => stdout, String)
    }
    await Promise.all([setUp("newest", range), setUp("oldest", oldest)])
  })

  /** A home of the test's own, and the built command on that home. */
  const newHome = () => {
    const env = { PTYARD_HOME: join(tempFolder(), "home") }
    const ptyard = async (...args) => (await run(project, [command, ...args], env)).stdout
    onTestFinished(() => ptyard("daemon", "stop"))
    return { env, ptyard }
  }

  test.for([
    ["core", ["glob.cjs", "package.json", "ptyard.schema.json", "settings.schema.json", ...shellScripts]],
    ["dashboard", ["package.json"]],
  ])("the tarball of %s holds code with its types, and no tests", ([name, extra]) => {
    const { files } = packed[name]
    expect(files.filter((path) => !path.startsWith("dist/"))).toEqual(["LICENSE", "README.md", ...extra])
    expect(files.filter((path) => /\.test[.-]|\.map$/.test(path))).toEqual([])
    expect(files).toEqual(expect.arrayContaining(["dist/index.js", "dist/index.d.ts"]))
  })

  test.for(ends)("they bring no Redis client, and share the project's %s effect, its ink and its react", (end) => {
    const paths = Object.keys(JSON.parse(readFileSync(join(projects[end], "package-lock.json"), "utf8")).packages)
    expect(paths.filter((path) => /node_modules\/(chalk|effect|ink|react|redis)$/.test(path))).toEqual(
      ["chalk", "effect", "ink", "react"].map((name) => `node_modules/${name}`),
    )
  })

  test.for(ends)("programs and every entry point type-check under strict with the %s effect", (end) => {
    expect(compiled[end]).toBe("")
  })

  test.for(ends)("with the %s effect, a program works on its own and on the command's daemon", async (end) => {
    const { env, ptyard } = newHome()
    await ptyard("start", "--", "cat")
    for (const layer of ["local", "remote"])
      expect((await run(projects[end], ["node", "tour.js", layer], env)).stdout).toBe(toured)
  })

  test.for(ends)("the command works on a daemon that runs on the %s effect", async (end) => {
    const { env, ptyard } = newHome()
    expect((await run(projects[end], ["node", "tour.js", "remote"], env)).stdout).toBe(toured)
    await ptyard("start", "-n", "shell", "--", "bash", "--norc")
    expect(await ptyard("exec", "shell", "echo $((6 * 7))")).toBe("42\n")
  })

  test.for([
    ["esm", "tour.mjs"],
    ["cjs", "tour.cjs"],
  ])("a program that esbuild bundles as %s runs, or says what to install", async ([format, name]) => {
    const [beside, away] = [join(project, "out", name), join(tempFolder(), name)]
    for (const outfile of [beside, away])
      buildSync({ entryPoints: [join(project, "tour.js")], bundle: true, platform: "node", format, outfile })
    for (const layer of ["local", "remote"]) {
      const { env } = newHome()
      await expect(run("/", ["node", away, layer], env)).rejects.toThrow(`install @ptyard/core ${core.version} in`)
      expect((await run("/", ["node", beside, layer], env)).stdout).toBe(toured)
    }
  })

  test.for(["esm", "cjs"])("the other entry points run in a bundle of the format %s", async (format) => {
    const outfile = join(project, "out", `readers.${format === "esm" ? "mjs" : "cjs"}`)
    buildSync({ entryPoints: [join(project, "readers.js")], bundle: true, platform: "node", format, outfile })
    const cwd = tempFolder()
    writeFileSync(join(cwd, "ptyard.yaml"), "processes: { web: { command: cat } }")
    expect((await run(cwd, ["node", outfile])).stdout).toBe("web true\n")
  })

  test.for(ends)("the examples pass with the %s effect", async (end) => {
    const cwd = join(projects[end], "examples")
    const tests = ["npm-init.test.js", ...(hasProgram("redis-server") ? ["integration.test.js"] : [])]
    for (const name of [...tests, "counter-api.js", "repl-pool.js", "vitest.config.js"])
      cpSync(join(import.meta.dirname, "../../examples", name), join(cwd, name))
    expect((await run(cwd, ["node", "repl-pool.js"])).stdout).toContain("1 2 6 24 120 720 5040 40320")
    await run(cwd, ["../node_modules/.bin/vitest", "run"], { PATH: `${machine.env.PATH}:${process.env.PATH}` })
  })

  test("the first example needs no @types/node", async () => {
    const options = "--ignoreConfig --noEmit --strict --skipLibCheck false --module nodenext".split(" ")
    expect((await run(project, ["node_modules/.bin/tsc", ...options, "python.ts"])).stdout).toBe("")
  })

  test.for(ends)("every entry point loads with the %s effect", async (end) => {
    expect((await run(projects[end], ["node", "entries.js"])).stderr).toBe("")
  })

  test("a program drives python3", async () => {
    expect((await run(project, ["node", "python.js"])).stdout).toBe("42\n")
  })

  test("a program uses promises", async () => {
    expect((await run(project, ["node", "promises.js"])).stdout).toContain("1024")
  })

  test("a matcher that fails points at the test's line, and shows the screen", async () => {
    const report = await run(project, ["sh", "-c", "NO_COLOR=1 node_modules/.bin/vitest run shell.test.ts 2>&1; :"])
    expect(report.stdout).toMatch(/"43"[^]*│ 42\n[^]*❯ shell.test.ts:8:[^]*1 failed \| 1 passed/)
  })

  test("a program shows its own sessions in the dashboard", async () => {
    const terminal = await openTerminal({ command: "node", args: ["dashboard.js"], cwd: project, baseEnv: machine.env })
    await terminal.shows(`${new Date().getFullYear()}`)
    await terminal.keys("q")
    await terminal.shows("Quit?")
    await terminal.keys("y")
    expect((await terminal.exit()).exitCode).toBe(0)
  })

  test.for(["local", "remote"])("on the %s layer, SIGKILL of a session's owner leaves no process", async (layer) => {
    const NAP = uniqueSeconds()
    const home = join(tempFolder(), "home")
    const env = { ...machine.env, NAP, PTYARD_HOME: home }
    const program = startProcess("node", ["sleeper.js", layer], { cwd: project, env })
    await expect.poll(() => program.stdout() + program.stderr()).toBe("running\n")
    await expect.poll(() => processesWith(NAP)).not.toEqual([])
    // The keeper of a daemon is found by the library's own path, and ends when its home has gone.
    const [owner] = layer === "local" ? [program.child.pid] : processesWith(`ptyard daemon ${home}`)
    if (layer === "remote") expect(processesWith(`ptyard keeper ${home}`)).toHaveLength(1)
    process.kill(owner, "SIGSTOP")
    rmSync(home, { recursive: true, force: true })
    process.kill(owner, "SIGKILL")
    await expect.poll(() => processesWith(NAP)).toEqual([])
    await program.done
  })
})
