// Procfile, as foreman runs it.
import * as Effect from "effect/Effect"
import type { ProcessSpec } from "../supervisor/spec.ts"
import { readForemanEnv } from "./env-file.ts"
import { inShell, programOf, type ParsedStack, refuse, type Diagnostic, type Source, warn } from "./source.ts"

const firstPort = 5000
const portStep = 100
const grace = 5000

/** Reads a Procfile. Where foreman skips a line that it cannot read, this refuses it. */
export const readProcfile = Effect.fnUntraced(function* (source: Source) {
  const env = yield* readForemanEnv(source)
  const base = env.PORT || source.env.PORT || String(firstPort)
  const problems: Array<Diagnostic> = /^\d{1,5}$/.test(base)
    ? []
    : [{ message: `PORT is "${base}", which is not a port` }]
  const lines = new Map<string, number>()
  const processes: Array<ProcessSpec> = []
  for (const [index, row] of source.text.split("\n").entries()) {
    const [line, text] = [index + 1, row.trim()]
    if (text === "" || text.startsWith("#")) continue
    const [, name, command] = /^([\w-]+)\s*:\s*(.*)$/s.exec(text) ?? []
    if (name === undefined) {
      problems.push({ line, message: 'expected "name: command", with a name of letters, digits, - and _' })
    } else if (!command) {
      problems.push({ line, message: `${name} has no command` })
    } else if (lines.has(name)) {
      problems.push({ line, message: `duplicate name "${name}"; it is already on line ${lines.get(name)}` })
    } else {
      lines.set(name, line)
      const own = { PORT: String(Number(base) + portStep * processes.length), PS: `${name}.1` }
      // Heroku runs `release` once for each deployment, and `heroku local` leaves it out.
      const isRelease = name === "release"
      if (isRelease)
        warn(source, { line, message: "release is a step of a deployment, so only `ptyard up release` runs it" })
      processes.push({
        name,
        ...programOf(inShell(command)),
        cwd: source.folder,
        env: { ...env, ...own },
        stop: { grace },
        ...(isRelease && { autostart: false }),
        ...(name === "web" && { ready: { auto: true } }),
      })
    }
  }
  if (problems.length > 0) return yield* refuse(source.path, problems)
  return { processes, env, locate: ([name = ""]) => ({ line: lines.get(name), label: name }) } satisfies ParsedStack
})
