// Breaks and mends a project under each real watcher, with only a package.json to say what runs.
import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { shareDaemon } from "../support/cli.ts"
import { isOffline } from "../support/offline.js"
import { makeProject } from "../support/project.ts"
import { current, older } from "./tools.js"

if (!isOffline()) throw new Error("run these with `npm run test:watchers`, which keeps the tools off the network")

const sharedCli = shareDaemon()

const project = ({ folder }, files) => {
  // Without the variables by which the tools would take themselves to be under test.
  const env = { VITEST: undefined, NODE_ENV: undefined, TEST: undefined }
  const bin = join(current.folder, "node_modules/.bin")
  const cli = makeProject(sharedCli({ env: { ...env, PATH: `${process.env.PATH}:${bin}` } }), files)
  symlinkSync(join(folder, "node_modules"), cli.path("node_modules"))
  return cli
}

const ordinary = 'console.log("Error: ENOENT is handled; 0 errors; FAIL safe; build failed: no")'
const api = `${ordinary}; require("http").createServer((_, response) => response.end()).listen(0, "127.0.0.1")`
const page = { "index.html": '<script type="module" src="/a.js"></script>' }
const spec = (expected) => `${ordinary}; test("adds", () => expect(1 + 1).toBe(${expected}))`

/** Each watcher has a file `a`, which is `sound` at first. `breaks` are broken contents, each with its evidence. */
const watchers = [
  {
    script: "tsc --watch --noEmit --skipLibCheck a.ts",
    a: "a.ts",
    sound: "export const a = 1",
    breaks: [['export const a: number = "x"', /a\.ts.*error TS2322/]],
  },
  {
    script: "vitest --globals",
    a: "a.test.js",
    sound: spec(2),
    breaks: [
      [spec(3), /FAIL a\.test\.js > adds/],
      ["const = 1", /FAIL a\.test\.js/],
    ],
  },
  {
    script: "jest --watchAll",
    a: "a.test.js",
    sound: spec(2),
    breaks: [
      [spec(3), /● adds/],
      ["const = 1", /SyntaxError: .*a\.test\.js/],
    ],
  },
  {
    script: "vite --host 127.0.0.1",
    files: page,
    a: "a.js",
    sound: ordinary,
    breaks: [['import "./none.js"', /\[vite\].*none\.js/]],
    isServed: true,
  },
  {
    script: "vite build --watch",
    files: page,
    a: "a.js",
    sound: ordinary,
    breaks: [['import "./none.js"', /Build failed|none\.js/]],
  },
  { script: "node --watch a.js", a: "a.js", sound: api, breaks: [["const = 1", /^SyntaxError/]], isDown: true },
  {
    script: "nodemon a.js",
    a: "a.js",
    sound: api,
    breaks: [['throw new TypeError("no db")', /^TypeError: no db$/]],
    isDown: true,
  },
]

const cases = [
  ...watchers.map((watcher) => ({ ...watcher, tools: current, release: "current" })),
  ...watchers.flatMap((watcher) => (watcher.isDown ? [] : { ...watcher, tools: older, release: "older" })),
]

it.each(cases)("$script ($release) is marked until it is mended", async (watcher) => {
  const { script, tools, files, a, sound, breaks, isServed, isDown } = watcher
  const cli = project(tools, { ...files, [a]: sound, "package.json": { scripts: { dev: script } } })
  await cli.ok("up", "--wait")
  const state = async () => {
    // Vite compiles a file only when a browser asks for it.
    const [port] = isServed ? (await cli.call("usage", {}))[0].ports : []
    if (port) await fetch(`http://127.0.0.1:${port}/a.js`).then((response) => response.text())
    return cli.info("dev")
  }
  expect(await state()).toMatchObject({ state: "ready", activity: null, attention: null })
  for (const [text, evidence] of breaks) {
    cli.write(a, text)
    await expect.poll(state).toMatchObject({
      activity: { state: "error", source: "rules", message: expect.stringMatching(evidence) },
      attention: { reason: "problem" },
    })
    expect((await cli.run(["up", "--wait"])).code).toBe(isDown ? 1 : 0)
    cli.write(a, sound)
    // `up` has restarted a process that served nobody, and no other.
    await expect.poll(state).toMatchObject({ state: "ready", activity: null, attention: null, run: isDown ? 2 : 1 })
  }
})

describe.each([
  ["npm", { "package-lock.json": {} }],
  ["pnpm", { "pnpm-workspace.yaml": "packages: [apps/*]" }],
  ["yarn", { "yarn.lock": "" }],
  ["bun", { "bun.lock": "" }],
])("%s", (manager, signs) => {
  it("runs each workspace's dev script, and takes it down whole", async () => {
    const app = (name) => ({
      [`apps/${name}/package.json`]: { name: `@shop/${name}`, version: "1.0.0", scripts: { dev: "nodemon a.js" } },
      [`apps/${name}/a.js`]: `console.log("by", process.env.npm_config_user_agent); ${api}`,
    })
    const root = { private: true, workspaces: manager === "pnpm" ? undefined : ["apps/*"] }
    const cli = project(current, { ...signs, ...app("api"), ...app("web"), "package.json": root })
    await cli.ok("up", "--wait")
    expect(await cli.ok("logs", "web")).toContain(`by ${manager}/`)
    const ports = (await cli.call("usage", {})).flatMap((usage) => usage.ports)
    expect(ports).toHaveLength(2)
    cli.write("apps/api/a.js", "const = 1")
    await expect.poll(cli.list).toMatchObject([{ activity: { state: "error" } }, { activity: null }])
    await cli.ok("down")
    for (const port of ports) await expect(fetch(`http://127.0.0.1:${port}`)).rejects.toThrow("fetch failed")
  })
})
