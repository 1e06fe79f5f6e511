// Runs a monorepo's root script with the real tools, and then with ptyard, and compares what each script was given.
import { execFile } from "node:child_process"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { expect, it } from "vitest"
import { shareDaemon } from "../support/cli.ts"
import { isOffline } from "../support/offline.js"
import { makeProject } from "../support/project.ts"
import { current, runners } from "./tools.js"

if (!isOffline()) throw new Error("run these with `npm run test:watchers`, which keeps the tools off the network")

const sharedCli = shareDaemon()

const PATH = [process.env.PATH, ...[runners, current].map(({ folder }) => join(folder, "node_modules/.bin"))].join(":")
const env = { PATH, CALLER: "mine" }

/** A script that notes its name and its variables in the file `ran` at the root. */
const note = (name, root = "../..") => `echo "${name} $STAGE $SECRET $CALLER" >> ${root}/ran`
const workspace = (name, scripts, more = {}) => ({
  [`apps/${name}/package.json`]: { name, version: "1.0.0", scripts, ...more },
})
const workspaces = {
  ...workspace("web", { predev: note("web:predev"), dev: note("web") }, { dependencies: { lib: "*" } }),
  ...workspace("api", { dev: note("api") }, { private: true }),
  ...workspace("old", { dev: note("old") }),
  ...workspace("lib", { build: note("lib:build") }),
}
const globs = ["apps/*", "!apps/old"]
const turbo = (envMode, dependsOn = []) => ({
  "turbo.json": { envMode, tasks: { build: { cache: false }, dev: { cache: false, persistent: true, dependsOn } } },
})

it.each([
  { manager: "npm", dev: "STAGE=local npm run dev -w web", names: ["web"] },
  { manager: "pnpm", dev: "STAGE='a b' pnpm -r --parallel dev", names: ["api", "web"] },
  { manager: "pnpm", dev: "turbo dev --filter='./apps/*'", files: turbo("loose"), names: ["api", "web"] },
  { manager: "npm", dev: "turbo dev -F api", files: turbo("strict"), names: ["dev"] },
  {
    manager: "npm",
    dev: "STAGE=local dotenv -- turbo dev -F web",
    predev: note("predev", "."),
    files: turbo("loose", ["^build"]),
    names: ["predev", "build", "web"],
    isWritten: true,
  },
])("the root script $dev does the same as $names", async ({ manager, dev, predev, files, names, isWritten }) => {
  const packageManager = manager === "npm" ? "npm@11.0.0" : `pnpm@${current.packages.pnpm}`
  const cli = makeProject(sharedCli({ env }), {
    "package.json": { name: "shop", packageManager, workspaces: globs, scripts: { predev, dev } },
    ...(manager === "pnpm" && { "pnpm-workspace.yaml": { packages: globs } }),
    ".env": "SECRET=hush",
    ...workspaces,
    ...files,
  })
  // Workspaces that run side by side have no order.
  const ran = () => {
    const lines = cli.read("ran").trimEnd().split("\n")
    rmSync(cli.path("ran"))
    return isWritten ? lines : lines.sort()
  }
  await promisify(execFile)(manager, ["run", "dev"], { cwd: cli.cwd, env: { HOME: process.env.HOME, ...env } })
  const expected = ran()
  if (isWritten) await cli.ok("init")
  expect(JSON.parse(await cli.ok("check", "--json")).order.flat()).toEqual(names)
  await cli.ok("up", "--plain")
  expect(ran()).toEqual(expected)
})
