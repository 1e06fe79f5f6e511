// What the libraries export, read by the compiler from the declaration files that users get.
import { dirname, join } from "node:path"
import { SyntaxKind } from "typescript/ast"
import { API, ModuleKind, SymbolFlags } from "typescript/sync"
import core from "../../packages/core/package.json" with { type: "json" }
import dashboard from "../../packages/dashboard/package.json" with { type: "json" }

const packages = join(import.meta.dirname, "../../packages")

const entryPoints = Object.entries({ core, dashboard }).flatMap(([folder, { name, exports }]) =>
  Object.entries(exports)
    .filter(([path, { types }]) => types && !path.startsWith("./internal"))
    .map(([path, { types }]) => ({ name: name + path.slice(1), file: join(packages, folder, types) })),
)

const modules = await Promise.all(entryPoints.map(({ name }) => import(name)))

const statementOf = (node) =>
  !node.parent || node.parent.kind === SyntaxKind.SourceFile ? node : statementOf(node.parent)
const hasDoc = (node) => Boolean(statementOf(node).jsDoc?.length)

const identifiersIn = (node, found = []) => {
  if (node.kind === SyntaxKind.Identifier) found.push(node)
  // `forEachChild` stops at the first callback that returns something.
  node.forEachChild((child) => {
    identifiersIn(child, found)
  })
  return found
}

/** A declaration without its comments, and without what depends on how its file imports things. */
const textOf = (statement) =>
  statement
    .getText()
    .replace(/^ *\/\*\*[^]*?\*\/\n/gm, "")
    .replace(/^(export )?(declare )?/, "")
    .replace(/import\("effect\/(?:\w+\/)*(\w+)"\)/g, "$1")
    .replace(/import\("[^"]+"\)\./g, "")
    .replace(/(?<![\w.])optional(Key)?</g, "Schema.$&")
    .replace(/^( {4})+/gm, (indent) => indent.slice(indent.length / 2))
    .replace(/;$/gm, "")

/**
 * Each public entry point with its exports, as `{ name, documented, text }`, and the declarations that those
 * mention but that no entry point exports. A namespace is followed by its members.
 */
export const readExports = () => {
  const api = new API({ cwd: dirname(packages) })
  try {
    const options = { module: ModuleKind.NodeNext, types: [] }
    const { checker } = api
      .createProgram(
        entryPoints.map(({ file }) => file),
        options,
      )
      .getProject()
    const nodesOf = (symbol) => symbol.declarations.map((handle) => handle.resolve())
    const targetOf = (symbol) => (symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)

    const exported = new Set()
    const exportsOf = (module, values, prefix) =>
      checker
        .getExportsOfModule(module)
        .toSorted((a, b) => (a.name < b.name ? -1 : 1))
        .flatMap((symbol) => {
          const name = prefix + symbol.name
          const target = targetOf(symbol)
          const nodes = nodesOf(target)
          if (nodes[0].kind === SyntaxKind.SourceFile) {
            return [
              { name, documented: nodesOf(symbol).some(hasDoc) },
              ...exportsOf(target, values[symbol.name], `${name}.`),
            ]
          }
          // `export type` leaves out the schema that has the type's name.
          const isExported = (node) => node.kind !== SyntaxKind.VariableDeclaration || symbol.name in values
          const statements = nodes.filter(isExported).map(statementOf)
          for (const statement of statements) exported.add(statement)
          return [{ name, documented: nodes.some(hasDoc), text: statements.map(textOf).join("\n") }]
        })
    const entries = entryPoints.map(({ name, file }, index) => ({
      name,
      exports: exportsOf(checker.getSymbolOfSourceFile(file), modules[index], ""),
    }))

    // A set's loop also visits what is added on the way.
    const reached = new Set(exported)
    for (const statement of reached) {
      const symbols = checker.getSymbolAtLocation(identifiersIn(statement)).filter(Boolean).map(targetOf)
      for (const handle of symbols.flatMap(({ declarations }) => declarations)) {
        if (handle.kind !== SyntaxKind.SourceFile && !handle.path.includes("/node_modules/"))
          reached.add(statementOf(handle.resolve()))
      }
    }
    return {
      entries,
      mentioned: [...reached]
        .filter((node) => !exported.has(node))
        .map(textOf)
        .sort(),
    }
  } finally {
    api.close()
  }
}
