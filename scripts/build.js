// Compiles the two libraries file by file, and bundles the command: unbundled, it starts six times slower.
import { build } from "esbuild"
import { execFileSync } from "node:child_process"
import { chmodSync, copyFileSync, cpSync, rmSync, writeFileSync } from "node:fs"
import { isBuiltin } from "node:module"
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
  platform: "node",
  target: "node20",
  conditions: ["@ptyard/source"],
  metafile: true,
  logLevel: "warning",
  // Core's `bundled-require.ts` is for other people's bundles. These have a `require` of their own.
  logOverride: { "ignored-bare-import": "silent" },
}

// Node starts a CommonJS script a few milliseconds sooner than a module.
const asScript = { ...forNode, format: "cjs", define: { "import.meta.url": "__filename" } }

/** Turns each import of what is not bundled into a call of `require`. */
const requireExternals = {
  name: "require-externals",
  setup: (plugin) => {
    plugin.onResolve({ filter: /^[^.]/ }, ({ path, namespace }) => {
      if (namespace === "external") return { external: true }
      return isBuiltin(path) || path === "react-devtools-core"
        ? { path, namespace: "external", sideEffects: false }
        : null
    })
    plugin.onLoad({ filter: /./, namespace: "external" }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)})`,
    }))
  },
}
/** One function, for a launcher to run with a cache of its compiled code: code-cache.ts says why. */
const script = (name, entryPoint, options) =>
  build({
    ...forNode,
    entryPoints: [entryPoint],
    entryNames: `${name}-[hash]`,
    outExtension: { ".js": ".cjs" },
    format: "cjs",
    jsx: "automatic",
    define: { "import.meta": "importMeta", "process.env.NODE_ENV": '"production"', "process.env.DEV": '"false"' },
    banner: { js: '(async function(require,importMeta){"use strict";' },
    footer: { js: "})" },
    ...options,
  })
/** Leaves out the parts that are imported late. */
const withoutLazyParts = {
  name: "without-lazy-parts",
  setup: (plugin) =>
    plugin.onResolve({ filter: /./ }, ({ kind }) => (kind === "dynamic-import" ? { external: true } : null)),
}
const onlyQuickCommands = {
  name: "only-quick-commands",
  setup: (plugin) =>
    plugin.onResolve({ filter: /^\.\/commands\/index\.ts$/ }, ({ resolveDir }) => ({
      path: join(resolveDir, "commands/quick.ts"),
    })),
}
const quick = await script("quick", "packages/cli/src/main.ts", { plugins: [onlyQuickCommands, withoutLazyParts] })
// Ink awaits at the top of a module, which esbuild allows only in a module. So this body is a module without imports.
const full = await script("full", "packages/cli/src/main.ts", { format: "esm", plugins: [requireExternals] })
const daemon = await script("daemon", "packages/core/src/daemon/main.ts")
// In one file, which it has read whole before an upgrade can replace it.
const keeper = await build({
  ...forNode,
  format: "esm",
  entryPoints: { keeper: "packages/core/src/keeper/main.ts" },
  outExtension: { ".js": ".mjs" },
})
const nameOf = ({ metafile }) => JSON.stringify(basename(Object.keys(metafile.outputs)[0]))
await build({ ...asScript, entryPoints: { reaper: "packages/core/src/process/reaper.ts" } })
await build({
  ...asScript,
  entryPoints: { ptyard: "packages/cli/src/launcher.ts", daemon: "packages/cli/src/daemon-launcher.ts" },
  define: { QUICK_BUNDLE: nameOf(quick), FULL_BUNDLE: nameOf(full), DAEMON_BUNDLE: nameOf(daemon) },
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
writeFileSync("packages/cli/dist/THIRD-PARTY-LICENSES.txt", licensesOf(full, daemon, keeper, page))
chmodSync("packages/cli/dist/ptyard.js", 0o755)
cpSync("packages/core/shell", "packages/cli/dist/shell", { recursive: true })
// Core finds the programs that it starts, and its scripts for shells, through these names, bundled or not.
const imports = {
  "#daemon": "./daemon.js",
  "#keeper": "./keeper.mjs",
  "#reaper": "./reaper.js",
  "#shell/*": "./shell/*",
}
writeFileSync("packages/cli/dist/package.json", JSON.stringify({ type: "commonjs", imports }))
