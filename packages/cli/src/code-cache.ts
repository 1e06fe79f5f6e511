// Half of a program's start-up is V8 compiling it. So the programs that start most often are scripts whose compiled code
// is kept beside them. Node's own compile cache needs Node 22. The build makes this file part of a CommonJS script.
import { accessSync, chmodSync, constants, existsSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import { pathToFileURL } from "node:url"
import { Script } from "node:vm"

/** Built-in modules that take a millisecond or so to load, and that most commands never call. */
const loadedLate = /^node:(child_process|crypto|fs\/promises|stream\/consumers|timers\/promises|tls)$/

/**
 * A module of `loadedLate` is loaded when an export is read. The exports are inherited, since the bundler copies own
 * keys at once.
 */
const requireBuiltIn = (name: string): unknown =>
  loadedLate.test(name) ? Object.create(new Proxy({}, { get: (_, key) => require(name)[key] })) : require(name)

const save = (script: Script, cache: string) => {
  try {
    accessSync(__dirname, constants.W_OK)
    writeFileSync(`${cache}.${process.pid}`, script.createCachedData())
    // Every user of this installation reads the cache, whatever the umask of the user who wrote it.
    chmodSync(`${cache}.${process.pid}`, 0o644)
    renameSync(`${cache}.${process.pid}`, cache)
  } catch {
    // An installation that this user cannot write to is only slower.
  }
}

/**
 * Runs a bundle from this folder. A cache holds only the code that ran, so it is written at the exit, and only if
 * `isTypical` says that this run did what most do.
 */
export const runWithCodeCache = (bundle: string, isTypical: () => boolean, variant = "all"): void => {
  const filename = `${__dirname}/${bundle}`
  const cache = `${filename}.${variant}.${process.version}-${process.arch}.cache`
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined
  const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData })
  if (!cachedData) {
    process.on("exit", (code) => {
      if (code === 0 && isTypical()) save(script, cache)
    })
  }
  // Effect formats a stack trace as it loads, unless there are none. For the first trace, V8 indexes all of the bundle's lines.
  const { stackTraceLimit } = Error
  Error.stackTraceLimit = 0
  script.runInThisContext()(requireBuiltIn, { url: pathToFileURL(filename).href })
  Error.stackTraceLimit = stackTraceLimit
}
