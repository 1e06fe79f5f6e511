import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { closeSync, existsSync, openSync, statSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { createRequire } from "node:module"
import { Readable } from "node:stream"
import { text } from "node:stream/consumers"
import { Unreachable } from "../domain/errors.ts"
import { spawnMasked } from "../process/masked.ts"
import { tagVariable } from "../process/table.ts"
import { DaemonGreeting, readGreeting } from "./greeting.ts"
import { checkRunFolder, daemonLogPath, dial, makeRunFolder, runFolder, socketPath } from "./home.ts"
import type { Link, Transport } from "./link.ts"

const greetingTimeout = "15 seconds"
/** Long enough for a daemon that is stopping to end its sessions, and the next to start. */
const startTimeout = "60 seconds"

/** For a small daemon: a young generation of 12 MiB instead of 48, an old one that is collected sooner, and
 * buffers that glibc returns when they are freed. */
const tuning = {
  flags: ["--max-semi-space-size=4", "--heap-growing-percent=30"],
  env: { MALLOC_MMAP_THRESHOLD_: "65536" },
}

const attempt = <A>(what: string, action: () => Promise<A>) =>
  Effect.tryPromise({
    try: action,
    catch: (error) => new Unreachable({ message: `${what}: ${(error as Error).message}` }),
  })

/** The daemon of a home, if one is running. It starts none. */
export const findDaemon = Effect.fnUntraced(function* (
  home: string,
): Effect.fn.Return<Link | undefined, Unreachable, Scope> {
  const stream = yield* Effect.acquireRelease(
    attempt(`cannot reach the daemon in ${home}`, async () => {
      if (!existsSync(runFolder(home))) return undefined
      checkRunFolder(home)
      return dial(socketPath(home))
    }),
    (socket) => Effect.sync(() => socket?.destroy()),
  )
  if (!stream) return undefined
  const greeting = yield* Effect.timeoutOrElse(readGreeting(stream, DaemonGreeting), {
    duration: greetingTimeout,
    orElse: () => new Unreachable({ message: `the daemon in ${home} does not answer; see ${daemonLogPath(home)}` }),
  })
  return greeting && { stream, greeting }
})

/** Runs the daemon's program, and returns once a daemon listens. Several may try at once: one wins, the rest end. */
const launchDaemon = async (home: string) => {
  makeRunFolder(home)
  const program = createRequire(import.meta.url).resolve("#daemon")
  // With a session's tag it would be swept along with that session.
  const { [tagVariable]: _tags, PTYARD_SESSION: _session, ...env } = process.env
  const log = openSync(daemonLogPath(home), "a", 0o600)
  const logged = statSync(daemonLogPath(home)).size
  // The shell ends at once, so the daemon is nobody's descendant, and no tree that is swept includes it.
  const child = spawnMasked("/bin/sh", ["-c", '"$@" &', "sh", process.execPath, ...tuning.flags, program, home], {
    cwd: "/",
    env: { ...tuning.env, ...env },
    detached: true,
    stdio: ["ignore", "ignore", log, "pipe"],
  })
  closeSync(log)
  const report = await new Promise<string>((resolve, reject) => {
    child.on("error", reject)
    if (child.stdio[3] instanceof Readable) text(child.stdio[3]).then(resolve, reject)
  })
  if (report === "ready") return
  const lines = report ? [] : (await readFile(daemonLogPath(home))).subarray(logged).toString().trim().split("\n")
  const cause = report || lines.find((line) => /^\w*Error\b/.test(line)) || lines.at(-1) || "it ended without a word"
  throw new Error(`${cause} (see ${daemonLogPath(home)})`)
}

/** The daemon of a home on this machine. */
export const socketTransport = (home: string): Transport => ({
  name: "the daemon",
  stopCommand: "ptyard daemon stop",
  isLocal: true,
  open: ({ start }) =>
    Effect.gen(function* () {
      while (true) {
        const link = yield* findDaemon(home)
        if (link && !link.greeting.stopping) return link
        if (!start) return yield* new Unreachable({ message: `the daemon is ${link ? "stopping" : "not running"}` })
        yield* attempt("cannot start the daemon", () => launchDaemon(home))
      }
    }).pipe(
      Effect.timeoutOrElse({
        duration: startTimeout,
        orElse: () => new Unreachable({ message: `the daemon did not start in time; see ${daemonLogPath(home)}` }),
      }),
    ),
})
