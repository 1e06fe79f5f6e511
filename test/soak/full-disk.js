// Fills the home's disk again and again, and then restarts or kills the daemon.
import { Stream } from "effect"
import { spawnSync } from "node:child_process"
import { mkdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { scratchPath } from "../bench/tools.js"
import { count, fault, faults, isAlive, openHome } from "./rig.js"

const diskBytes = 8 * 1024 * 1024
const linesPerRound = 2000

/** A script that, for each number that is typed, prints that many numbered lines of 16 bytes. */
const program = `stty -echo; n=0; echo up; while read more; do seq -f %014g $n $((n + more - 1)); n=$((n + more)); done`

const lineOf = (number) => `${number}`.padStart(14, "0")

/** Checks each byte of the log, and gives how many bytes it says are missing. */
const checkLog = (records, lines) => {
  const printed = Buffer.from(`up\r\n${Array.from({ length: lines }, (_, at) => `${lineOf(at)}\r\n`).join("")}`)
  let [offset, missing] = [0, 0]
  for (const { _tag, data, bytes } of records) {
    if (_tag === "Output" && !printed.subarray(offset, offset + data.length).equals(data))
      fault(`after a full disk, the log is wrong at byte ${offset}`)
    if (_tag === "Output") offset += data.length
    if (_tag === "Gap") [offset, missing] = [offset + bytes, missing + bytes]
  }
  if (offset !== printed.length) fault(`after a full disk, the log accounts for ${offset} of ${printed.length} bytes`)
  return missing
}

const runRounds = async (disk, rounds, random) => {
  const { cli, run, sessions, killDaemon, close } = await openHome(join(disk, "home"))
  const filler = join(disk, "filler")
  try {
    const { id, pid } = await run(sessions.create({ command: "sh", args: ["-c", program] }))
    await run(sessions.wait({ id, conditions: [{ text: "up" }] }))
    let [lines, missing] = [0, 0]
    const print = async () => {
      await run(sessions.send({ id, text: `${linesPerRound}`, enter: true }))
      lines += linesPerRound
      await run(sessions.wait({ id, conditions: [{ text: `${lineOf(lines - 1)}\n` }] }))
    }

    for (let round = 0; round < rounds && faults.length === 0; round++) {
      try {
        writeFileSync(filler, Buffer.alloc(diskBytes))
      } catch {
        count("disks filled")
      }
      await print()
      const isKilled = random(2) === 0
      if (isKilled) killDaemon()
      else await cli("daemon", "restart").catch(() => count("restarts refused on a full disk"))
      await run(sessions.list())
      rmSync(filler)
      await print()
      await cli("daemon", "restart")

      const before = missing
      missing = checkLog(await run(Stream.runCollect(sessions.logs({ id }))), lines)
      if (missing > before && !isKilled) fault("a full disk has cost output, although no daemon was killed")
      if (missing > before) count("stated gaps after a kill on a full disk")
      if (!isAlive(pid)) fault("a full disk has ended a program")
    }
  } finally {
    rmSync(filler, { force: true })
    await close()
  }
}

export const soakFullDisk = async (rounds, random) => {
  const disk = scratchPath("disk")
  mkdirSync(disk)
  if (spawnSync("mount", ["-t", "tmpfs", "-o", `size=${diskBytes}`, "tmpfs", disk]).status !== 0)
    return console.log("skipping the full disk, since mounting is not allowed")
  await runRounds(disk, rounds, random).finally(() => spawnSync("umount", ["-l", disk]))
}
