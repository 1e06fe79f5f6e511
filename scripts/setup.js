// Installs and builds with nothing but Node, and skips each step whose inputs have not changed.
import { spawnSync } from "node:child_process"
import { createHash } from "node:crypto"
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"

const root = join(import.meta.dirname, "..")
const at = (path) => join(root, path)
// Finder leaves a .DS_Store among the packages, and Emacs a link to nowhere beside a file that is being edited.
const packages = readdirSync(at("packages"))
  .map((name) => `packages/${name}`)
  .filter((folder) => existsSync(at(`${folder}/package.json`)))
const manifests = [".", "examples", "test", ...packages].map((folder) => `${folder}/package.json`)

const filesIn = (folder) =>
  readdirSync(at(folder), { recursive: true })
    .map((name) => `${folder}/${name}`)
    .filter((path) => !/\.test\.\w+$/.test(path) && statSync(at(path), { throwIfNoEntry: false })?.isFile())
    .sort()

const fingerprint = (paths) =>
  paths.reduce((hash, path) => hash.update(path).update(readFileSync(at(path))), createHash("sha256")).digest("hex")

const step = ({ name, inputs, outputs, command: [program, ...args] }) => {
  const stamp = at(`node_modules/.ptyard-${name}`)
  const wanted = fingerprint(inputs)
  const done = existsSync(stamp) && readFileSync(stamp, "utf8") === wanted
  if (done && outputs.every((path) => existsSync(at(path)))) return
  rmSync(stamp, { force: true })
  console.error(`ptyard: running the ${name} step`)
  // An outer `npm install -g` passes its settings down in these variables, and they would redirect our install.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([key]) => !/^npm_config_(global|prefix|location|dry_run|omit)$/i.test(key)),
  )
  // Everything goes to stderr: stdout belongs to the command that follows.
  const { status, error } = spawnSync(program, args, {
    cwd: root,
    env: { ...env, CI: "true" },
    stdio: ["ignore", 2, 2],
  })
  if (status !== 0) {
    console.error(`ptyard: the ${name} step failed${error ? `: ${error.message}` : ""}`)
    process.exit(status ?? 1)
  }
  writeFileSync(stamp, wanted)
}

const { packageManager } = JSON.parse(readFileSync(at("package.json"), "utf8"))
const dependencies = ["pnpm-lock.yaml", "pnpm-workspace.yaml", ...manifests]
const settings = ["LICENSE", "tsconfig.base.json", "scripts/build.js", "scripts/licenses.js"]
const sourcesOf = (folder) => [
  ...filesIn(`${folder}/src`),
  ...[`${folder}/tsconfig.build.json`].filter((path) => existsSync(at(path))),
]

// pnpm runs this as `prepare` at the end of its own install, which must not start another.
const insidePnpm =
  process.env.npm_lifecycle_event === "prepare" && process.env.npm_config_user_agent?.startsWith("pnpm")

if (!insidePnpm)
  step({
    name: "install",
    inputs: dependencies,
    outputs: packages.map((folder) => `${folder}/node_modules`),
    command: ["npx", "--yes", packageManager, "install", "--frozen-lockfile", "--ignore-scripts"],
  })
if (!process.argv.includes("--no-build"))
  step({
    name: "build",
    inputs: [
      ...dependencies,
      ...settings,
      "packages/core/glob.cjs",
      ...filesIn("packages/core/shell"),
      ...packages.flatMap(sourcesOf),
    ],
    outputs: packages.map((folder) => `${folder}/dist`),
    command: [process.execPath, "scripts/build.js"],
  })
