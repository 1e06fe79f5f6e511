import * as Effect from "effect/Effect"
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml"
import { type Diagnostic, refuse, type Source, type StackFileError } from "./source.ts"
import { resolveAliases } from "./yaml-aliases.ts"

/** A YAML file's content, and where its parts are. */
export interface Yaml {
  readonly value: unknown
  /** The line of what is at this path, or else of the nearest thing around it. */
  readonly lineOf: (path: ReadonlyArray<PropertyKey>) => number | undefined
}

/**
 * The key node and the value node for `key` in a collection. In a list, `key` may be an index, an item's text, or the
 * NAME of an item NAME=value.
 */
const childOf = (parent: unknown, key: PropertyKey, seen = new Set()): readonly [unknown, unknown] | undefined => {
  if (isSeq(parent)) {
    const prefix = `${String(key)}=`
    const isNamed = (each: unknown) => isScalar(each) && (each.source === key || each.source?.startsWith(prefix))
    const item = typeof key === "number" ? parent.items[key] : parent.items.find(isNamed)
    return item === undefined ? undefined : [item, item]
  }
  // Many merge keys can lead to one mapping.
  if (!isMap(parent) || seen.has(parent)) return undefined
  seen.add(parent)
  const named = (name: PropertyKey) => parent.items.find((pair) => isScalar(pair.key) && pair.key.source === name)
  const own = named(key)
  if (own) return [own.key, own.value]
  const merged = named("<<")?.value
  return (isSeq(merged) ? merged.items : [merged]).map((each) => childOf(each, key, seen)).find(Boolean)
}

// Inside a ${…}, the characters that mean something to YAML can be kept from it as Unicode's noncharacters.
const [punctuation, masks] = ["{}[],:#", "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5\ufdd6"]
const masked = (text: string) =>
  text.replace(/\$\{(?:[^{}\n]|\$\{[^{}\n]*\})*\}/g, (reference) =>
    reference.replace(/[{}[\],:#]/g, (character) => masks.charAt(punctuation.indexOf(character))),
  )
const unmasked = (text: string) => text.replace(/[\ufdd0-\ufdd6]/g, (mask) => punctuation.charAt(masks.indexOf(mask)))

/** Keeps each scalar as it was written, and finds what the parser would miss or be slow at. */
const inspect = (document: Document, lineAt: (node: unknown) => number | undefined): ReadonlyArray<Diagnostic> => {
  const problems: Array<Diagnostic> = []
  visit(document, {
    Value: (_, node) => {
      // To YAML, the ! of `! grep x` is a tag, and the rest is the command.
      if (node.tag === "!")
        problems.push({ line: lineAt(node), message: `invalid YAML: ${plainMessages.TAG_RESOLVE_FAILED}` })
      if (isScalar(node)) {
        // As a number, 1.10 would lose its zero.
        const typed = typeof node.value === "number" || typeof node.value === "boolean"
        if (typed && String(node.value) !== node.source) node.value = node.source
        if (typeof node.value === "string") {
          const text = unmasked(node.value)
          node.source = text
          node.value = text
        }
      }
      if (!isMap(node)) return
      const seen = new Map<string | undefined, number | undefined>()
      for (const { key } of node.items) {
        if (!isScalar(key) || key.source === "<<") continue
        const line = lineAt(key)
        const message = `duplicate name "${key.source}"; it is already on line ${seen.get(key.source)}`
        if (seen.has(key.source)) problems.push({ line, message })
        else seen.set(key.source, line)
      }
    },
  })
  return problems
}

const plainMessages: Readonly<Record<string, string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation here, and quote text that has ": " in it',
  MULTILINE_IMPLICIT_KEY: 'expected "key: value", with a space after the colon',
  MULTIPLE_DOCS: "the file holds one document, and a second starts here",
  RESOURCE_EXHAUSTION: "lists and mappings are nested too deeply",
  TAB_AS_INDENT: "indent with spaces, not tabs",
  TAG_RESOLVE_FAILED: "quote text that starts with !",
}

/** Causes that the line itself shows better than the parser does. The first two come with text copied from a page. */
const lineHints = [
  [/\u00a0/, "this line has a no-break space; type an ordinary one"],
  [/```/, "remove the Markdown fence"],
  [/: +[[{][^"']*\$\{/, "between { } or [ ], quote text that has ${NAME} in it"],
] as const

const parse = (text: string) => {
  const lineCounter = new LineCounter()
  const options = { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false, logLevel: "error" } as const
  const document = parseDocument(text, options)
  // Errors after the first mostly follow from it. A tag that is merely warned of would drop a part of a command.
  const error = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED")
  return { text, document, lineCounter, error }
}

/** How YAML is read. */
interface YamlOptions {
  /** Accepts `[A=${HOME}]`, for a tool that fills in variables before it parses. To YAML, those braces are a mapping. */
  readonly unquotedReferences?: boolean
}

/** Parses a source as YAML, with its anchors and merge keys resolved. */
export const parseYaml = (source: Source, options: YamlOptions = {}): Effect.Effect<Yaml, StackFileError> =>
  Effect.suspend(() => {
    if (source.text.trim() === "") return Effect.fail(refuse(source.path, [{ message: "the file is empty" }]))
    const plain = parse(source.text)
    const retries = plain.error && options.unquotedReferences && source.text.includes("${")
    const { text, document, lineCounter, error } = retries ? parse(masked(source.text)) : plain
    if (error) {
      const { line } = lineCounter.linePos(error.pos[0])
      const row = text.split("\n")[line - 1] ?? ""
      const cause = lineHints.find(([pattern]) => pattern.test(row))?.[1] ?? plainMessages[error.code] ?? error.message
      return Effect.fail(refuse(source.path, [{ line, message: `invalid YAML: ${cause}` }]))
    }
    const lineAt = (node: unknown) => (isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : undefined)
    const lineOf: Yaml["lineOf"] = (path) => {
      let found: readonly [unknown, unknown] = [undefined, document.contents]
      for (const key of path) {
        const child = childOf(found[1], key)
        if (child === undefined) break
        found = child
      }
      return lineAt(found[0])
    }
    const problems = inspect(document, lineAt)
    if (problems.length > 0) return Effect.fail(refuse(source.path, problems))
    const fault = resolveAliases(document)
    if (fault) return Effect.fail(refuse(source.path, [{ line: lineAt(fault.node), message: fault.message }]))
    return Effect.try({
      try: (): Yaml => ({ value: document.toJS() ?? {}, lineOf }),
      catch: (cause) =>
        refuse(source.path, [{ message: `invalid YAML: ${cause instanceof Error ? cause.message : String(cause)}` }]),
    })
  })

/** Whether a YAML value is a mapping. */
export const isMapping = (value: unknown): value is Readonly<Record<string, unknown>> =>
  typeof value === "object" && value !== null && !Array.isArray(value)

/** Rebuilds a value from the top down, with `change` applied to each part before its own parts. */
export const rewrite = (
  value: unknown,
  change: (part: unknown, path: ReadonlyArray<PropertyKey>) => unknown,
  path: ReadonlyArray<PropertyKey> = [],
): unknown => {
  const part = change(value, path)
  if (Array.isArray(part)) return part.map((item, index) => rewrite(item, change, [...path, index]))
  if (!isMapping(part)) return part
  return Object.fromEntries(Object.entries(part).map(([key, item]) => [key, rewrite(item, change, [...path, key])]))
}
