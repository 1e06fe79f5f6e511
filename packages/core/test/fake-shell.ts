// Plays zsh with ptyard's marks on a fake program. It knows `echo`, `false`, `read`, `sleep`, `confirm` and `flood`.
import { lineKey, submitKey } from "../src/shell/keys.ts"
import { scriptVersion } from "../src/shell/scripts.ts"

const osc = (body) => `\x1b]${body}\x07`
const keysIn = (text) => text.match(/\x1b\[200~.*?\x1b\[201~|\x1b\[\d+;8~|[^]/gs) ?? []

/** Gives the lines that the shell has run, and those that its commands have read. */
export const playShell = (program) => {
  const token = program.launch.env.PTYARD_SHELL_TOKEN
  const lines = []
  let [number, line] = [0, ""]
  /** The command that runs: "read" ends at a line, and "sleep" only at Ctrl-C. */
  let running
  const id = () => `${token}.${number}`

  const prompt = () => {
    number++
    ;[running, line] = [undefined, ""]
    program.lineMode = { echo: false, canonical: false }
    program.print(`${osc("777;ptyard;folder;/")}${osc(`133;A;ptyard=${id()};shell=zsh`)}% ${osc("133;B")}\x1b[?2004h`)
  }
  const finish = (code) => {
    program.print(osc(`133;D;${code};ptyard=${id()}`))
    prompt()
  }

  const run = (command) => {
    lines.push(command)
    line = ""
    program.lineMode = { echo: true, canonical: true }
    program.print(`\x1b[?2004l\r\n${osc(`133;C;ptyard=${id()};cmdline_url=${encodeURIComponent(command)}`)}`)
    const [name, ...words] = command.split(" ")
    if (name === "echo") program.print(`${words.join(" ")}\r\n`)
    if (name === "confirm") program.print(osc("7501;state=blocked:kind=permission"))
    if (name === "flood") program.print(`${"x".repeat(78)}\r\n`.repeat(60_000))
    if (["read", "flood"].includes(name)) program.print("$ ")
    running = { read: "read", confirm: "read", flood: "read", sleep: "sleep" }[name]
    if (!running) finish(name === "echo" ? 0 : 1)
  }

  const press = (key) => {
    if (key === "\x03") return finish(130)
    if (!running && key === lineKey)
      return program.print(osc(`777;ptyard;line;${id()};${line.length};${scriptVersion}`))
    if (!running && (key === "\r" || key === submitKey)) return run(line)
    if (running === "read" && /[\r\n]/.test(key)) {
      lines.push(`read: ${line}`)
      program.print("\r\n")
      return finish(0)
    }
    const text = key.replace(/\x1b\[20[01]~|\x12/g, "")
    line += text
    program.print(text === "\r" ? "\r\n" : text)
  }

  program.finishCommand = finish
  program.onInput = (text) => keysIn(text).forEach(press)
  prompt()
  return lines
}
