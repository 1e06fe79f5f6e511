// Env files, and references to variables in values.
import { parse } from "dotenv"
import * as Effect from "effect/Effect"
import { existsSync, statSync } from "node:fs"
import { resolve } from "node:path"
import type { Env } from "../domain/basics.ts"
import { type Budget, makeBudget, partsOf } from "./limits.ts"
import { readText, refuse, type Diagnostic, type Source, warn } from "./source.ts"

/** How a format writes references. A match has a name and perhaps a default, or else stands for a plain `$`. */
export const references = {
  /** Only with braces, since a bare `$` is common in passwords. */
  ptyard: /\$\$(?=\{)|\$\{([A-Za-z_]\w*)(?::-([^{}]*))?\}/g,
  /** As in godotenv, which knows names in capitals only. */
  compose: /\\\$|\$\{?([A-Z\d_]+)(?::-([^{}]*)(?=\}))?\}?/g,
} as const

/** Where the references in a value are looked up, in turn, and who is told of one that is not found. */
interface Lookup {
  readonly scopes: ReadonlyArray<Source["env"]>
  readonly warn: (message: string) => void
  /** Called for a value that grows past a limit, and so is left empty. */
  readonly refuse: (message: string) => void
  /** The size budget that the value shares with other values. */
  readonly budget: Budget
}

/** Fills in the references in `text`. */
export const expand = (text: string, syntax: RegExp, lookup: Lookup): string => {
  const parts = partsOf(text, syntax, ([all, name, fallback]) => {
    if (name === undefined) return "$"
    const value = lookup.scopes.find((scope) => Object.hasOwn(scope, name))?.[name]
    if (fallback !== undefined) return value || fallback
    if (value === undefined) lookup.warn(`${name} is not set, so ${all} is empty`)
    return value ?? ""
  })
  return parts.length === 1 ? text : lookup.budget.join(parts, lookup.refuse)
}

// dotenv alone takes the # of `pa#ss` for a comment, and the \n of "C:\\new" for a line end. These two are kept from
// it behind a NUL, which `readText` lets no file have.
const masked = (text: string) => text.replace(/(?<=[^\s"'`])#/g, "\0h").replaceAll("\\\\", "\0b")

const unmasked = (value: string, quote: string | undefined) => {
  const text = value.replaceAll("\0h", "#")
  return quote === '"' ? text.replaceAll('\\"', '"').replaceAll("\0b", "\\") : text.replaceAll("\0b", "\\\\")
}

const assignment = /^\s*(?:export\s+)?([\w.-]+)(?:\s*=|:\s)\s*(["'`])?/

/** Which env file to read, and how. */
interface EnvFile {
  /** Default: `.env`, if there is one. */
  readonly name?: string | undefined
  /** The line of the stack file that names the env file. */
  readonly line?: number | undefined
  /** The syntax of references. Values in single quotes are not expanded. */
  readonly syntax: RegExp
  /** What earlier files have set. */
  readonly earlier?: Env
}

// A Python virtual environment is often a folder called .env.
const isFile = (path: string) => existsSync(path) && statSync(path).isFile()

const ignoredLine = "this line is not NAME=value, and is ignored"

/** The variables of `.env` by foreman's rules: a value is the whole rest of its line, less the quotes around all of it. */
export const readForemanEnv = Effect.fnUntraced(function* (source: Source) {
  const path = resolve(source.folder, ".env")
  const env: Record<string, string> = {}
  if (!isFile(path)) return env
  for (const [index, row] of (yield* readText(path)).split("\n").entries()) {
    const [, name, quote, inside, bare] = /^(\w+)=(?:(["'])(.*)\2|(.*))$/s.exec(row) ?? []
    const value = inside ?? bare ?? ""
    if (name !== undefined) {
      env[name] = quote === '"' ? value.replaceAll("\\n", "\n").replace(/\\([^\n])/g, "$1") : value
    } else if (!/^\s*(#|$)/.test(row)) warn(source, { line: index + 1, message: `${ignoredLine}, as by foreman` }, path)
  }
  return env
})

/** The variables of an env file. */
export const readEnvFile = Effect.fnUntraced(function* (source: Source, { name, line, syntax, earlier = {} }: EnvFile) {
  const path = resolve(source.folder, name ?? ".env")
  const env: Record<string, string> = {}
  if (name === undefined && !isFile(path)) return env
  if (!existsSync(path)) return yield* refuse(source.path, [{ line, message: `the env file ${path} does not exist` }])
  const text = masked(yield* readText(path))
  const parsed = Object.entries(parse(text))

  const continued = new Set(parsed.flatMap(([, value]) => value.split("\n").map((part) => part.trim())))
  const origins = new Map<string, { readonly line: number; readonly quote: string | undefined }>()
  for (const [index, row] of text.split("\n").entries()) {
    const [, variable, quote] = assignment.exec(row) ?? []
    if (variable !== undefined) origins.set(variable, { line: index + 1, quote })
    else if (!/^\s*(#|$)/.test(row) && !continued.has(row.trim().replace(/["'`]$/, ""))) {
      warn(source, { line: index + 1, message: ignoredLine }, path)
    }
  }

  const budget = makeBudget()
  const problems: Array<Diagnostic> = []
  for (const [variable, written] of parsed) {
    const origin = origins.get(variable)
    const value = unmasked(written, origin?.quote)
    const lookup: Lookup = {
      scopes: [env, earlier, source.env],
      warn: (message) => warn(source, { line: origin?.line, message }, path),
      refuse: (message) => problems.push({ line: origin?.line, message: `${variable}: ${message}` }),
      budget,
    }
    env[variable] = origin?.quote === "'" ? value : expand(value, syntax, lookup)
  }
  return problems.length > 0 ? yield* refuse(path, problems) : env
})
