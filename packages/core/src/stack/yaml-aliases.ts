// YAML's aliases, resolved in one pass that knows how large the result is before anything is copied. The parser's own
// guard counts scalars only, so it misses aliases of `[]`, and it searches the whole document for each alias.
import { type Document, isAlias, isCollection, isNode, isPair, isScalar, type Node } from "yaml"
import { maxStackText, pastStackLimit } from "./limits.ts"

/** Enough for each of 500 processes to merge 1,000 variables, and few enough to read in about a second. */
const maxValues = 1_000_000

/** A stack file needs about 8 levels. The readers recurse, so thousands would overflow the call stack. */
const maxDepth = 100

/** How large a node is with its aliases written out. */
interface Size {
  readonly values: number
  readonly text: number
  readonly depth: number
}

/** What is wrong at a node. */
interface AliasFault {
  readonly node: Node
  readonly message: string
}

const tooDeep = `lists and mappings are nested deeper than the limit of ${maxDepth} levels`

const excessOf = ({ values, text, depth }: Size): string | undefined => {
  if (depth > maxDepth) return tooDeep
  if (text > maxStackText) return `with its aliases written out, the file is ${pastStackLimit}`
  if (values <= maxValues) return undefined
  return `with its aliases written out, the file has more than the limit of ${maxValues.toLocaleString("en")} values`
}

/** Puts the node that each alias stands for in its place, or else gives the first fault. */
export const resolveAliases = (document: Document): AliasFault | undefined => {
  const anchors = new Map<string, Node>()
  /** An anchor is here once its end has been reached. */
  const sizes = new Map<Node, Size>()
  let [values, text, deepest] = [0, 0, 0]
  let fault: AliasFault | undefined

  const count = (node: Node, size: Size, level: number) => {
    values += size.values
    text += size.text
    deepest = Math.max(deepest, level + size.depth)
    const message = excessOf({ values, text, depth: deepest })
    if (message !== undefined) fault = { node, message }
  }

  const resolved = (node: unknown, level: number): unknown => {
    if (fault) return node
    if (isPair(node)) return Object.assign(node, { key: resolved(node.key, level), value: resolved(node.value, level) })
    if (isAlias(node)) {
      const target = anchors.get(node.source)
      const size = target && sizes.get(target)
      const cause = target ? "is inside its own anchor" : "has no anchor before it; quote text that starts with *"
      if (size) count(node, size, level)
      else fault = { node, message: `the alias *${node.source} ${cause}` }
      return target
    }
    if (!isNode(node)) return node
    const before = { values, text, deepest }
    deepest = level
    if (node.anchor) anchors.set(node.anchor, node)
    count(node, { values: 1, text: isScalar(node) ? (node.source?.length ?? 0) : 0, depth: 0 }, level)
    if (isCollection(node)) node.items = node.items.map((item) => resolved(item, level + 1))
    if (node.anchor)
      sizes.set(node, { values: values - before.values, text: text - before.text, depth: deepest - level })
    deepest = Math.max(deepest, before.deepest)
    return node
  }

  resolved(document.contents, 0)
  return fault
}
