// The processes, as `ps` shows them. On macOS it has no column for the kernel session or for a process's handlers, and
// the kernel hides the environment of Apple's own programs (`sysctl_procargsx` in XNU).
import { basename } from "node:path"
import { libc } from "./libc.ts"
import { originIn, type ProcessRow } from "./row.ts"
import { outputOf } from "./tool.ts"

const columns = "pid=,ppid=,pgid=,tpgid=,tty=,stat=,rss=,time=,lstart=,command="
const linePattern =
  /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(-?\d+)\s+(\S+)\s+([^Z\s]\S*)\s+(\d+)\s+(?:(\d+)-)?([\d:.]+)\s+((?:\S+\s+){4}\d{4})\s+(.*)$/gm

/** `ps` prints the environment straight after the command line. In `ssh -o Name=value`, that has not begun yet. */
const isVariable = (word: string, at: number, words: ReadonlyArray<string>) =>
  /^\w+=/.test(word) && !/^-[a-zA-Z\d]*o$/.test(words[at - 1] ?? "")

export const readPs = async (): Promise<Array<ProcessRow>> => {
  const text = await outputOf("ps", [process.platform === "darwin" ? "-axwwE" : "axwwe", "-o", columns])
  if (text === "") throw new Error("ps listed nothing")
  const lines = [...text.matchAll(linePattern)]
  const calls = libc()
  // The state `s` is that of a session's leader, and every process on the leader's terminal is in its session.
  const leaders = new Map(
    lines.flatMap(([, pid, , , , tty = "", state]) => (state?.includes("s") && tty[0] !== "?" ? [[tty, pid]] : [])),
  )
  return lines.map(
    ([, pid, parent, group, foreground, tty = "", state = "", kib, days = "0", time = "", started = "", line = ""]) => {
      const words = line.split(" ")
      const seconds = time.split(":").reduce((total, part) => total * 60 + Number(part), 0) + Number(days) * 86_400
      const firstVariable = words.findIndex(isVariable)
      return {
        pid: Number(pid),
        parent: Number(parent),
        group: Number(group),
        session: calls?.sessionOf(Number(pid)) ?? Number(leaders.get(tty) ?? group),
        started,
        name: basename(words[0] ?? "").replace(/^-/, ""),
        ...originIn(words),
        stopped: state.startsWith("T"),
        foregroundGroup: Number(foreground),
        signals: () => calls?.signalsOf(Number(pid)),
        cpuMs: seconds * 1000,
        memoryBytes: Number(kib) * 1024,
        argv: () => (firstVariable < 0 ? words : words.slice(0, firstVariable)),
      }
    },
  )
}
