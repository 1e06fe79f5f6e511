// A stack's files as text, and the errors and warnings about them.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { readFileSync, statSync } from "node:fs"
import { dirname, relative } from "node:path"
import type { Env } from "../domain/basics.ts"
import type { ProcessSpec } from "../supervisor/spec.ts"
import { currentFolder } from "../process/caller.ts"
import { printable } from "../text/printable.ts"

/** The largest stack file or env file. 500 processes with every setting take about a third of it. */
const maxFileBytes = 512 * 1024

/** More problems than this in one file are counted, not listed. */
const maxListed = 10

/** A stack file cannot be used. `message` has one line for each problem, as `file:line: cause`. */
export class StackFileError extends Schema.TaggedError<StackFileError>()("StackFileError", {
  file: Schema.String,
  message: Schema.String,
}) {}

/** An error or a warning about a file, or about one of its lines. */
export interface Diagnostic {
  /** Where a stack has several files: the one that is meant. */
  readonly file?: string | undefined
  readonly line?: number | undefined
  readonly message: string
}

/** A file that is being read. */
export interface Source {
  readonly path: string
  readonly folder: string
  readonly text: string
  /** The environment of whoever reads the file. */
  readonly env: Readonly<Record<string, string | undefined>>
  /** The files that were named after this file, as absolute paths. Each is laid over those before. */
  readonly overrides: ReadonlyArray<string>
  /** Collects the warnings, which do not stop the stack from running. */
  readonly warnings: Array<string>
}

/** A stack file as the reader of its format has parsed it. */
export interface ParsedStack {
  readonly name?: string | undefined
  readonly processes: ReadonlyArray<ProcessSpec>
  /** The variables that all the processes share. */
  readonly env?: Env | undefined
  /** For a package.json: those of the names asked for that are its scripts. */
  readonly scripts?: ReadonlyArray<string>
  /** Where a place in `processes` (a name, then a spec's keys) is in the file, and what the file calls it. */
  readonly locate: (path: ReadonlyArray<string>) => Omit<Diagnostic, "message"> & { readonly label: string }
  /** Whether a process starts late enough for another to make its folder. Without this, the folder must exist. */
  readonly startsLater?: (spec: ProcessSpec) => boolean
}

const lineFor = (main: string, { file: path = main, line, message }: Diagnostic): string => {
  // The daemon's folder is the root, which is not its caller's.
  const here = currentFolder() ?? "/"
  const near = here === "/" ? "" : relative(here, path)
  return printable(`${near === "" || near.startsWith("..") ? path : near}${line ? `:${line}` : ""}: ${message}`)
}

/** The error for these problems in the file at `path`. */
export const refuse = (path: string, problems: ReadonlyArray<Diagnostic>): StackFileError => {
  const sorted = problems.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0))
  // The replicas of a process all have its faults.
  const all = [...new Set(sorted.map((problem) => lineFor(path, problem)))]
  const lines = all.slice(0, maxListed)
  if (all.length > maxListed) lines.push(`and ${all.length - maxListed} more`)
  return new StackFileError({ file: path, message: lines.join("\n") })
}

/** Notes a warning about the source, or about another file that it uses. */
export const warn = (source: Source, diagnostic: Diagnostic, path = source.path): void => {
  source.warnings.push(lineFor(path, diagnostic))
}

const causes: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  EACCES: "there is no permission to read it",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text; save it as UTF-8",
}

/** A file's text, with `\n` for each line end. */
export const readText = (path: string): Effect.Effect<string, StackFileError> =>
  Effect.try({
    try: () => {
      const stats = statSync(path)
      if (!stats.isFile()) throw new Error("it is not a file")
      if (stats.size > maxFileBytes) throw new Error(`it is larger than the limit of ${maxFileBytes / 1024} KiB`)
      const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path))
      if (text.includes("\0")) throw new Error(causes.ERR_ENCODING_INVALID_ENCODED_DATA)
      return text.replace(/\r\n?/g, "\n")
    },
    catch: (error) => {
      // Each call above throws an Error.
      const { code = "", message } = error as NodeJS.ErrnoException
      return refuse(path, [{ message: causes[code] ?? message }])
    },
  })

/** Opens the file at an absolute path. */
export const openSource = (path: string, env: Source["env"]): Effect.Effect<Source, StackFileError> =>
  Effect.map(readText(path), (text) => ({ path, folder: dirname(path), text, env, overrides: [], warnings: [] }))

/** The program and arguments that give a command line to the shell untouched. */
export const inShell = (line: string): readonly [string, ...Array<string>] => ["/bin/sh", "-c", line]

/** A program and its arguments, as a spec has them. */
export const programOf = ([command, ...args]: readonly [string, ...Array<string>]) => ({ command, args })
