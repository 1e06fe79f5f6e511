#!/usr/bin/env node
// Half of a command's start-up is V8 compiling it. So the commands that scripts run in loops come from a bundle of
// their own, whose compiled code is kept beside it. Node's own compile cache needs Node 22.
import { createRequire } from "node:module"

/** The bundle's file name, which holds its hash. The build fills it in. */
declare const QUICK_BUNDLE: string

/** They load nothing later, which that bundle cannot do. `screen` does for a picture. */
const quickCommands =
  "agent attach daemon events grep keys kill logs ls rename resize restart rm screen send start stop title wait why"

const args = process.argv.slice(2)

const runQuick = () => {
  // Not imported, since importing a built-in module also loads all of its lazy parts.
  const require = createRequire(import.meta.url)
  const fs: typeof import("node:fs") = require("node:fs")
  const vm: typeof import("node:vm") = require("node:vm")
  const filename = `${import.meta.dirname}/${QUICK_BUNDLE}`
  const cache = `${filename}.${process.version}-${process.arch}.cache`
  const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined
  const script = new vm.Script(`(function(require,bundleUrl){${fs.readFileSync(filename, "utf8")}\n})`, {
    filename,
    cachedData,
  })
  // The cache has only what ran, so it is made after a command that talked to the daemon.
  if (!cachedData && args[0] !== "daemon" && !args.includes("--help")) {
    process.on("exit", (code) => {
      try {
        if (code !== 0) return
        fs.accessSync(import.meta.dirname, fs.constants.W_OK)
        fs.writeFileSync(`${cache}.${process.pid}`, script.createCachedData())
        fs.renameSync(`${cache}.${process.pid}`, cache)
      } catch {
        // An installation that this user cannot write to is only slower.
      }
    })
  }
  script.runInThisContext()(require, import.meta.url)
}

const isQuick = quickCommands.split(" ").includes(args[0] ?? "") && !args.some((arg) => arg.endsWith("svg"))
if (isQuick) runQuick()
else await import(new URL("main.js", import.meta.url).href)
