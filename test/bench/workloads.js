import { writeFileSync } from "node:fs"
import { scratchPath } from "./tools.js"

const paths = ["/api/orders", "/api/users/42/settings", "/health", "/assets/app.3f9c1b.js"]
const stamp = (n) => new Date(1.7e12 + n * 7).toISOString()
const request = (n) => `GET ${paths[n % 4]} 200 ${n % 97}ms`

const pieces = {
  plain: (n) => `${stamp(n)} INFO [http] ${request(n)} #${n}\n`,
  coloured: (n) =>
    `\x1b[2m${stamp(n)}\x1b[0m \x1b[1;32mINFO\x1b[0m \x1b[38;5;${n % 256}m[http]\x1b[0m ${request(n)} #${n}\n`,
  // A whole 80x24 screen, each row addressed and coloured, as top draws it.
  redraws: (n) =>
    Array.from({ length: 24 }, (_, row) => {
      const [left, right] = [`${n + row}`.padStart(8), ` ${request(n + row)} ${stamp(n)}`]
      return `\x1b[${row + 1};1H\x1b[${31 + ((n + row) % 7)}m${left}\x1b[0m${right}\x1b[K`
    }).join(""),
  // A finished line scrolls by, and a block of progress under it is erased and printed again.
  build: (n) =>
    `${n === 0 ? "" : "\x1b[1A\x1b[2K".repeat(4)}\x1b[32m   Compiled\x1b[0m module ${n} in ${n % 97}ms\n` +
    Array.from({ length: 4 }, (_, job) => `\x1b[36m[${n + job}/900000]\x1b[0m building ${paths[job]}\n`).join(""),
  // Each line wraps over five rows.
  json: (n) =>
    `${JSON.stringify({ time: stamp(n), level: "info", message: request(n), trace: `${n}`.padEnd(400, "a1") }).slice(0, 397)}"}\n`,
  // A finished line scrolls by, and the last two rows are drawn again where they are.
  progress: (n) =>
    `${n === 0 ? "" : "\x1b[2A\r\x1b[J"}${n % 4 === 0 ? `compiled module ${n} in ${n % 97}ms\n` : ""}` +
    `\x1b[36m[${n}/900000]\x1b[0m building ${paths[n % 4]}\n[${"=".repeat(n % 60).padEnd(60)}]\n`,
  unbroken: () => "x".repeat(1000),
  escape: (n) => `${n === 0 ? "\x1b]0;" : ""}${"x".repeat(1000)}`,
  queries: (n) => `\x07\x1b]0;title ${n}\x07\x1b[6n\x1b[c`,
}

const made = new Map()

/** The path of a file with this many megabytes of one kind of output. */
export const workload = (kind, megabytes) => {
  const key = `${kind}-${megabytes}`
  if (!made.has(key)) {
    const parts = []
    for (let n = 0, bytes = 0; bytes < megabytes * 1e6; n++) bytes += parts[parts.push(pieces[kind](n)) - 1].length
    made.set(key, scratchPath(key))
    writeFileSync(made.get(key), parts.join(""))
  }
  return made.get(key)
}

/** A script that prints one kind of output for ever. */
export const flood = (kind) => `while cat ${workload(kind, 50)}; do :; done`
