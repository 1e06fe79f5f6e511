// Half of a program's start-up is V8 compiling it. So the programs that start most often are scripts whose compiled code
// is kept beside them. Node's own compile cache needs Node 22.
import { createRequire } from "node:module"

/**
 * Runs a bundle from this folder. A cache holds only the code that ran, so it is written at the exit, and only if
 * `isTypical` says that this run did what most do.
 */
export const runWithCodeCache = (bundle: string, isTypical: () => boolean, variant = "all"): void => {
  // The built-in modules are required and not imported, since importing one also loads all of its lazy parts.
  const require = createRequire(import.meta.url)
  const fs: typeof import("node:fs") = require("node:fs")
  const vm: typeof import("node:vm") = require("node:vm")
  const filename = `${import.meta.dirname}/${bundle}`
  const cache = `${filename}.${variant}.${process.version}-${process.arch}.cache`
  const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined
  const script = new vm.Script(`(function(require,bundleUrl){${fs.readFileSync(filename, "utf8")}\n})`, {
    filename,
    cachedData,
  })
  if (!cachedData) {
    process.on("exit", (code) => {
      try {
        if (code !== 0 || !isTypical()) return
        fs.accessSync(import.meta.dirname, fs.constants.W_OK)
        fs.writeFileSync(`${cache}.${process.pid}`, script.createCachedData())
        // Every user of this installation reads the cache, whatever the umask of the user who wrote it.
        fs.chmodSync(`${cache}.${process.pid}`, 0o644)
        fs.renameSync(`${cache}.${process.pid}`, cache)
      } catch {
        // An installation that this user cannot write to is only slower.
      }
    })
  }
  script.runInThisContext()(require, import.meta.url)
}
