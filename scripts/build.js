// Compiles the two libraries file by file, and bundles the command: unbundled, it starts six times slower.
import { build } from "esbuild"
import { execFileSync } from "node:child_process"
import { chmodSync, copyFileSync, cpSync, rmSync, writeFileSync } from "node:fs"
import { basename, join } from "node:path"
import { licensesOf } from "./licenses.js"

process.chdir(join(import.meta.dirname, ".."))

for (const name of ["core", "dashboard", "cli"]) rmSync(`packages/${name}/dist`, { recursive: true, force: true })
for (const name of ["core", "dashboard"]) {
  execFileSync("node_modules/.bin/tsc", ["-p", `packages/${name}/tsconfig.build.json`], { stdio: "inherit" })
  copyFileSync("LICENSE", `packages/${name}/LICENSE`)
}

const forNode = {
  outdir: "packages/cli/dist",
  bundle: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20",
  conditions: ["@ptyard/source"],
  metafile: true,
  logLevel: "warning",
}

const command = await build({
  ...forNode,
  entryPoints: {
    main: "packages/cli/src/main.ts",
    reaper: "packages/core/src/process/reaper.ts",
  },
  splitting: true,
  jsx: "automatic",
  external: ["node-pty", "react-devtools-core"],
  define: { "process.env.NODE_ENV": '"production"', "process.env.DEV": '"false"' },
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
})

/** One script, for a launcher to run with a cache of its compiled code: code-cache.ts says why. */
const script = (name, entryPoint, plugins = []) =>
  build({
    ...forNode,
    entryPoints: [entryPoint],
    entryNames: `${name}-[hash]`,
    outExtension: { ".js": ".cjs" },
    format: "cjs",
    define: { "import.meta.url": "bundleUrl" },
    banner: { js: '"use strict";' },
    plugins,
  })
/** Leaves out the parts that are imported late and match `filter`. */
const withoutLazyParts = (filter) => ({
  name: "without-lazy-parts",
  setup: (plugin) =>
    plugin.onResolve({ filter }, ({ kind }) => (kind === "dynamic-import" ? { external: true } : null)),
})
const quick = await script("quick", "packages/cli/src/main.ts", [withoutLazyParts(/./)])
// Ink awaits at the top of a module, which a script cannot. The servers start once, and are large.
const tools = await script("tools", "packages/cli/src/main.ts", [
  withoutLazyParts(/^@ptyard\/dashboard$|\/server\.ts$/),
])
const daemon = await script("daemon", "packages/core/src/daemon/main.ts")
// In one file, which it has read whole before an upgrade can replace it.
const keeper = await build({ ...forNode, entryPoints: { keeper: "packages/core/src/keeper/main.ts" } })
const nameOf = ({ metafile }) => JSON.stringify(basename(Object.keys(metafile.outputs)[0]))
await build({
  ...forNode,
  entryPoints: { ptyard: "packages/cli/src/launcher.ts", daemon: "packages/cli/src/daemon-launcher.ts" },
  define: { QUICK_BUNDLE: nameOf(quick), TOOLS_BUNDLE: nameOf(tools), DAEMON_BUNDLE: nameOf(daemon) },
})
const page = await build({
  entryPoints: ["index.html", "main.ts", "style.css", "icon.svg"].map((file) => `packages/cli/src/page/${file}`),
  outdir: "packages/cli/dist/page",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  loader: { ".html": "copy", ".svg": "copy" },
  metafile: true,
  logLevel: "warning",
})
writeFileSync("packages/cli/dist/THIRD-PARTY-LICENSES.txt", licensesOf(command, quick, daemon, keeper, page))
chmodSync("packages/cli/dist/ptyard.js", 0o755)
cpSync("packages/core/shell", "packages/cli/dist/shell", { recursive: true })
// Core finds the programs that it starts, and its scripts for shells, through these names, bundled or not.
const imports = {
  "#daemon": "./daemon.js",
  "#keeper": "./keeper.js",
  "#reaper": "./reaper.js",
  "#shell/*": "./shell/*",
}
writeFileSync("packages/cli/dist/package.json", JSON.stringify({ type: "module", imports }))
