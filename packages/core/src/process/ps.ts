// The processes, as `ps` shows them. On macOS it has no column for the kernel session or for a process's handlers, and
// the kernel hides the environment of Apple's own programs (`sysctl_procargsx` in XNU).
import { basename } from "node:path"
import type { CommandLine } from "./libc-process.ts"
import { libc } from "./libc.ts"
import { originIn, type ProcessRow } from "./row.ts"
import { outputOf } from "./tool.ts"

const columns = "pid=,ppid=,pgid=,tpgid=,tty=,stat=,rss=,time=,lstart=,command="
const linePattern =
  /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(-?\d+)\s+(\S+)\s+([^Z\s]\S*)\s+(\d+)\s+(?:(\d+)-)?([\d:.]+)\s+((?:\S+\s+){4}\d{4})\s+(.*)$/gm

/** `ps` prints the environment straight after the command line. In `ssh -o Name=value`, that has not begun yet. */
const isVariable = (word: string, at: number, words: ReadonlyArray<string>) =>
  /^\w+=/.test(word) && !/^-[a-zA-Z\d]*o$/.test(words[at - 1] ?? "")

/** A guess from the line that `ps` prints, in which a space may be part of a word or lie between two. */
const splitLine = (line: string): CommandLine => {
  const words = line.split(" ")
  const firstVariable = words.findIndex(isVariable)
  return { program: "", argv: firstVariable < 0 ? words : words.slice(0, firstVariable), variables: words }
}

/** A process's name, from a first argument such as `/My Tools/run`, `-zsh`, `nginx: worker process` or `npm run dev`. */
const nameOf = ({ program, argv: [first = ""] }: CommandLine) => {
  const [word = ""] = first.split(/:? /, 1)
  if (basename(word) === basename(program)) return basename(word)
  return (word.includes("/") ? basename(first) : first).replace(/^-/, "")
}

export const readPs = async (): Promise<Array<ProcessRow>> => {
  const [calls, masksOf, commandLineOf] = [libc("processes"), libc("signalMasks"), libc("commandLines")]
  const withVariables = process.platform === "darwin" ? "-axwwE" : "axwwe"
  const text = await outputOf("ps", [commandLineOf ? "axww" : withVariables, "-o", columns])
  if (text === "") throw new Error("ps listed nothing")
  const lines = [...text.matchAll(linePattern)]
  // The state `s` is that of a session's leader, and every process on the leader's terminal is in its session.
  const leaders = new Map(
    lines.flatMap(([, pid, , , , tty = "", state]) => (state?.includes("s") && tty[0] !== "?" ? [[tty, pid]] : [])),
  )
  return lines.map(
    ([, pid, parent, group, foreground, tty = "", state = "", kib, days = "0", time = "", started = "", line = ""]) => {
      const commandLine = commandLineOf?.(Number(pid)) ?? splitLine(line)
      const seconds = time.split(":").reduce((total, part) => total * 60 + Number(part), 0) + Number(days) * 86_400
      return {
        pid: Number(pid),
        parent: Number(parent),
        group: Number(group),
        session: calls?.sessionOf(Number(pid)) ?? Number(leaders.get(tty) ?? group),
        started,
        name: nameOf(commandLine),
        ...originIn(commandLine.variables),
        stopped: state.startsWith("T"),
        isExiting: state.includes("E"),
        foregroundGroup: Number(foreground),
        signals: () => masksOf?.(Number(pid)),
        cpuMs: seconds * 1000,
        memoryBytes: Number(kib) * 1024,
        argv: () => commandLine.argv,
      }
    },
  )
}
