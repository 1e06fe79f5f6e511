// Variables in process-compose.yaml. Its loader uses drone/envsubst, which knows most of bash's ${…} and no $NAME.
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { escapeRegex } from "../text/literal-pattern.ts"
import { Flag } from "./decode.ts"
import type { Budget } from "./limits.ts"
import type { Diagnostic, Source } from "./source.ts"
import { isMapping, rewrite, type Yaml } from "./yaml.ts"

/** What one value is expanded with. */
interface Expansion {
  readonly valueOf: (name: string) => string
  readonly join: (parts: ReadonlyArray<string>) => string
  readonly warn: (message: string) => void
}

/** `${NAME#glob}` and its kin, for a glob with one `*` at most. */
const trimmed = (value: string, operator: string, glob: string): string | undefined => {
  const pieces = glob.split("*").map((piece) => escapeRegex(piece).replaceAll("\\?", "."))
  if (pieces.length > 2 || glob.length > 256 || /[[\\]/.test(glob)) return undefined
  if (operator.startsWith("#"))
    return value.replace(RegExp(`^${pieces.join(operator === "#" ? ".*?" : ".*")}`, "s"), "")
  return RegExp(`^(.*${operator === "%" ? "" : "?"})${pieces.join(".*")}$`, "s").exec(value)?.[1] ?? value
}

/** The parts of `${NAME/old/new}` and its kin. `old` is plain text. */
const replaced = (value: string, operator: string, operand: string): ReadonlyArray<string> | undefined => {
  const slash = operand.search(/(?<!\\)\//)
  if (slash < 1) return undefined
  const [old = "", by = ""] = [operand.slice(0, slash), operand.slice(slash + 1)].map((it) => it.replaceAll("\\/", "/"))
  if (operator === "//") return value.split(old).flatMap((part, index) => (index === 0 ? part : [by, part]))
  const at = operator === "/" ? value.indexOf(old) : operator === "/#" ? 0 : value.length - old.length
  return at >= 0 && value.startsWith(old, at) ? [value.slice(0, at), by, value.slice(at + old.length)] : [value]
}

const form = /^(#?)(\w+)(:[-=?+]?|=|\^\^?|,,?|##?|%%?|\/[/#%]?|$)(.*)$/s

/** What `${body}` stands for, if it is a form that is known. */
const substituted = (body: string, { valueOf, join, warn }: Expansion): string | undefined => {
  const [, lengthSign, name, operator = "", operand = ""] = form.exec(body) ?? []
  if (name === undefined) return undefined
  const value = valueOf(name)
  if (operator === "") return lengthSign ? String(Buffer.byteLength(value)) : value
  if (lengthSign) return undefined
  if (operator === ":+" || (operator === ":?" && value === "")) {
    warn(
      `as in process-compose, \${${name}${operator}…} is read as \${${name}:-…}; write $\${ to leave it to the shell`,
    )
  }
  if (/^(=|:.)$/.test(operator)) return value || operand
  if (/^[#%]/.test(operator)) return trimmed(value, operator, operand)
  if (operator.startsWith("/")) {
    const parts = replaced(value, operator, operand)
    return parts && join(parts)
  }
  if (operator === ":") {
    const [, from, length] = /^(\d+)(?::(\d+))?$/.exec(operand) ?? []
    return from && value.slice(Number(from)).slice(0, Number(length ?? Infinity))
  }
  if (operand !== "") return undefined
  const end = operator.length === 1 ? 1 : value.length
  return value.slice(0, end)[operator.startsWith("^") ? "toUpperCase" : "toLowerCase"]() + value.slice(end)
}

/** `text` with each `$$` and `${…}` replaced, the inner ones first. */
const expandedText = (text: string, expansion: Expansion): string => {
  if (!/\$[${]/.test(text)) return text
  const parts: Array<string> = []
  /** Where in `parts` each `${` is that has not been closed. */
  const open: Array<number> = []
  let left: string | undefined
  for (const token of text.split(/(\$\$|\$\{|\})/)) {
    const start = token === "}" ? open.pop() : undefined
    if (start === undefined) {
      if (token === "${") open.push(parts.length)
      parts.push(token === "$$" ? "$" : token)
      continue
    }
    const body = expansion.join(parts.splice(start).slice(1))
    const value = substituted(body, expansion)
    if (value === undefined) left ??= `\${${body.slice(0, 40)}}`
    parts.push(value ?? `\${${body}}`)
  }
  if (left ?? open.length > 0) expansion.warn(`${left ?? "a ${ with no }"} cannot be expanded, and is left as it is`)
  return expansion.join(parts)
}

type Path = ReadonlyArray<PropertyKey>

/** The key of the setting that holds what is at `path`. A process's name is never taken for a setting. */
const settingOf = (path: Path): PropertyKey | undefined => (path[0] === "processes" ? path[2] : path[0])

/** No shell reads these settings, so a `$NAME` in one is likely to be a mistake if NAME is set. */
const withoutShell = new Set<unknown>(["environment", "working_dir", "env_file", "log_location", "extends"])

/** Whether a key's value says nothing. Go reads it as the default. */
const isBlank = (value: unknown, path: Path): boolean => {
  const setting = settingOf(path)
  if (setting === "depends_on" ? path.length === 3 : path.length === 1 && path[0] === "processes") return false
  const isData = setting === "environment" || setting === "vars" || path.at(-1) === "headers"
  return value === null || (value === "" && !isData)
}

/**
 * A file's content with its variables expanded and without the keys that have no value, and the errors and warnings
 * from doing that.
 */
export const expanded = (yaml: Yaml, env: Source["env"], budget: Budget) => {
  const problems: Array<Diagnostic> = []
  const warnings: Array<Diagnostic> = []
  const valueOf = (name: string) => (Object.hasOwn(env, name) && env[name]) || ""
  const switchedOff = isMapping(yaml.value) && Schema.decodeUnknownOption(Flag)(yaml.value.disable_env_expansion)
  const literal = switchedOff && Option.getOrElse(switchedOff, () => false)

  const fill = <T>(part: T, path: Path): T | string => {
    if (typeof part !== "string" || literal || !part.includes("$")) return part
    const diagnostic = (list: Array<Diagnostic>) => (message: string) => list.push({ line: yaml.lineOf(path), message })
    const bare = withoutShell.has(settingOf(path)) ? Array.from(part.matchAll(/(?<!\$)\$(\w+)/g)) : []
    const [, name] = bare.find(([, each = ""]) => valueOf(each) !== "") ?? []
    if (name)
      diagnostic(warnings)(`$${name} is left as it is; write \${${name}} for its value, or $$${name} to keep it`)
    const join: Expansion["join"] = (parts) => budget.join(parts, diagnostic(problems))
    return expandedText(part, { valueOf, join, warn: diagnostic(warnings) })
  }

  const value = rewrite(yaml.value, (part, path) => {
    if (Array.isArray(part)) {
      const items = part.map((item: unknown, index) => fill(item, [...path, index]))
      return settingOf(path) === "environment" ? items.filter((item) => item !== "") : items
    }
    if (!isMapping(part)) return part
    return Object.fromEntries(
      Object.entries(part)
        .filter(([key]) => path.length > 0 || !key.startsWith("x-"))
        .map(([key, item]) => [fill(key, [...path, key]), fill(item, [...path, key])] as const)
        .filter(([, item]) => !isBlank(item, path)),
    )
  })
  return { value, problems, warnings }
}
