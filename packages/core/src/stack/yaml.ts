import * as Effect from "effect/Effect"
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml"
import { type Remark, refuse, type Source, type StackFileError } from "./source.ts"

/** Enough for each of 500 processes to use many anchors, and far too few to fill the memory. */
const maxAliasCount = 20_000

/** A YAML file's content, and where its parts are. */
export interface Yaml {
  readonly value: unknown
  /** The line of what is at this path, or else of the nearest thing around it. */
  readonly lineOf: (path: ReadonlyArray<PropertyKey>) => number | undefined
}

const resolved = (document: Document, node: unknown): unknown => (isAlias(node) ? node.resolve(document) : node)

/** The node that marks `key` in a collection, and the one that it holds. A list has its items' text as keys too. */
const childOf = (document: Document, node: unknown, key: PropertyKey): readonly [unknown, unknown] | undefined => {
  const parent = resolved(document, node)
  if (isSeq(parent)) {
    const item = parent.items.find((each, index) => index === key || (isScalar(each) && each.source === key))
    return item === undefined ? undefined : [item, item]
  }
  if (!isMap(parent)) return undefined
  const named = (name: PropertyKey) => parent.items.find((pair) => isScalar(pair.key) && pair.key.source === name)
  const own = named(key)
  if (own) return [own.key, own.value]
  const merged = named("<<")?.value
  return (isSeq(merged) ? merged.items : [merged]).map((each) => childOf(document, each, key)).find(Boolean)
}

/** Keeps each scalar as it was written, and finds what the parser would miss or be slow at. */
const inspect = (document: Document, lineAt: (node: unknown) => number | undefined): ReadonlyArray<Remark> => {
  const problems: Array<Remark> = []
  const anchors = new Set<string | undefined>()
  visit(document, {
    Alias: (_, alias, ancestors) => {
      const inside = ancestors.some((node) => isNode(node) && !isAlias(node) && node.anchor === alias.source)
      const fault = inside ? "is inside its own anchor" : "has no anchor before it; quote text that starts with *"
      if (!inside && anchors.has(alias.source)) return
      problems.push({ line: lineAt(alias), message: `the alias *${alias.source} ${fault}` })
    },
    Value: (_, node) => {
      anchors.add(node.anchor)
      // To YAML, the ! of `! grep x` is a tag, and the rest is the command.
      if (node.tag === "!")
        problems.push({ line: lineAt(node), message: `invalid YAML: ${plainer.TAG_RESOLVE_FAILED}` })
      if (isScalar(node)) {
        // As a number, 1.10 would lose its zero.
        const typed = typeof node.value === "number" || typeof node.value === "boolean"
        if (typed && String(node.value) !== node.source) node.value = node.source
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

const plainer: Readonly<Record<string, string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation here, and quote text that has ": " in it',
  MULTILINE_IMPLICIT_KEY: 'expected "key: value", with a space after the colon',
  MULTIPLE_DOCS: "the file holds one document, and a second starts here",
  TAB_AS_INDENT: "indent with spaces, not tabs",
  TAG_RESOLVE_FAILED: "quote text that starts with !",
}

/** Causes that the line itself shows better than the parser does. The first two come with text copied from a page. */
const signs = [
  [/\u00a0/, "this line has a no-break space; type an ordinary one"],
  [/```/, "remove the Markdown fence"],
  [/: +[[{][^"']*\$\{/, "between { } or [ ], quote text that has ${NAME} in it"],
] as const

/** Parses a source as YAML, with its anchors and merge keys resolved. */
export const parseYaml = (source: Source): Effect.Effect<Yaml, StackFileError> =>
  Effect.suspend(() => {
    if (source.text.trim() === "") return Effect.fail(refuse(source.path, [{ message: "the file is empty" }]))
    const lineCounter = new LineCounter()
    const options = { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false, logLevel: "error" } as const
    const document = parseDocument(source.text, options)
    // Errors after the first mostly follow from it. A tag that is merely warned of would drop a part of a command.
    const error = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED")
    if (error) {
      const { line } = lineCounter.linePos(error.pos[0])
      const row = source.text.split("\n")[line - 1] ?? ""
      const cause = signs.find(([sign]) => sign.test(row))?.[1] ?? plainer[error.code] ?? error.message
      return Effect.fail(refuse(source.path, [{ line, message: `invalid YAML: ${cause}` }]))
    }
    const lineAt = (node: unknown) => (isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : undefined)
    const lineOf: Yaml["lineOf"] = (path) => {
      let found: readonly [unknown, unknown] = [undefined, document.contents]
      for (const key of path) {
        const child = childOf(document, found[1], key)
        if (child === undefined) break
        found = child
      }
      return lineAt(found[0])
    }
    const problems = inspect(document, lineAt)
    if (problems.length > 0) return Effect.fail(refuse(source.path, problems))
    return Effect.try({
      try: (): Yaml => ({ value: document.toJS({ maxAliasCount }) ?? {}, lineOf }),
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
