// The marks that a shell prints round its prompts and commands. docs/internals/marks.md lists them.
import { unescape } from "node:querystring"
import { commandOf, type Sequence } from "../parser/tokenizer.ts"

/** Which shell printed a mark, and the number of its prompt. Output that only looks like a mark gets these wrong. */
export interface MarkOrigin {
  readonly token: string
  readonly number: number
}

/**
 * `sh` is any shell that marks only the commands of `exec`; `none` is a shell whose line editor has been turned off.
 */
const dialects = ["bash", "zsh", "fish", "sh", "none"] as const
export type Dialect = (typeof dialects)[number]

export type ShellMark =
  | (MarkOrigin & { readonly type: "prompt"; readonly dialect: Dialect })
  | (MarkOrigin & { readonly type: "begin"; readonly command: string | undefined })
  | (MarkOrigin & { readonly type: "end"; readonly exitCode: number })
  /** The answer to `lineKey`, which asks whether the line at the prompt is empty. `version` is that of the shell's script. */
  | (MarkOrigin & { readonly type: "line"; readonly isEmpty: boolean; readonly version: number })
  /** A shell without marks is waiting for the script that makes it print them. `name` is the shell's `$0`. */
  | { readonly type: "hello"; readonly token: string; readonly name: string }
  | { readonly type: "folder"; readonly path: string }
  /**
   * `more`: a continuation prompt begins. `input`: a prompt ends. `editorOn`, `editorOff`: bracketed paste goes on or
   * off.
   */
  | { readonly type: "more" | "input" | "editorOn" | "editorOff" }

/** A command of 4,096 characters fits, however it is escaped. */
const maxSequenceBytes = 64 * 1024

const originOf = (id = ""): MarkOrigin | undefined => {
  const [, token, number] = /^([\w-]{1,64})\.(\d{1,15})$/.exec(id) ?? []
  return token === undefined ? undefined : { token, number: Number(number) }
}

const readPromptMark = (body: string): ShellMark | undefined => {
  const [letter, ...fields] = body.split(";")
  const valueOf = (key: string) => fields.find((field) => field.startsWith(`${key}=`))?.slice(key.length + 1)
  if (letter === "B") return { type: "input" }
  if (letter === "A" && valueOf("k") === "s") return { type: "more" }
  const origin = originOf(valueOf("ptyard"))
  if (!origin) return undefined
  const dialect = dialects.find((known) => known === valueOf("shell"))
  const command = valueOf("cmdline_url")
  if (letter === "A") return dialect && { type: "prompt", ...origin, dialect }
  if (letter === "C") return { type: "begin", ...origin, command: command && unescape(command) }
  const [code = ""] = fields
  return letter === "D" && /^\d{1,5}$/.test(code) ? { type: "end", ...origin, exitCode: Number(code) } : undefined
}

const readOwnMark = (body: string): ShellMark | undefined => {
  const [, path] = /^ptyard;folder;(.*)$/s.exec(body) ?? []
  if (path !== undefined) return { type: "folder", path }
  const [, kind, id = "", value = ""] = /^ptyard;(hello|line);([^;]*);(.*)$/.exec(body) ?? []
  if (kind === "hello") return { type: "hello", token: id, name: value }
  const origin = originOf(id)
  const [length, version = 1] = value.split(";")
  return origin && { type: "line", ...origin, isEmpty: length === "0", version: Number(version) }
}

const readFolder = (url: string): ShellMark | undefined => {
  const [, path] = /^file:\/\/[^/]*(\/.*)$/s.exec(url) ?? []
  return path === undefined ? undefined : { type: "folder", path: unescape(path) }
}

const readers: Partial<Record<number, (body: string) => ShellMark | undefined>> = {
  7: readFolder,
  133: readPromptMark,
  777: readOwnMark,
}

/** Parses an OSC string as a shell mark; undefined if it is something else. */
export const shellMarkOf = (osc: Sequence): ShellMark | undefined => {
  if (osc.end - osc.start > maxSequenceBytes) return undefined
  const { code, text } = commandOf(osc)
  return readers[code]?.(text)
}
