// Checks YAML against a Schema, and says what is wrong in the words of someone who edits the file.
import * as Effect from "effect/Effect"
import * as JsonSchema from "effect/JsonSchema"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import type { AST } from "effect/SchemaAST"
import * as SchemaIssue from "effect/SchemaIssue"
import * as SchemaTransformation from "effect/SchemaTransformation"
import { maxProcesses, tooManyProcesses } from "../supervisor/spec.ts"
import { didYouMean } from "../text/nearest.ts"
import { type ParsedStack, refuse, type Source, type StackFileError, warn } from "./source.ts"
import { isMapping, type Yaml } from "./yaml.ts"

/** A schema that decodes `from` into `to`. It cannot encode, since files are only ever read. */
export const readAs = <From extends Schema.Top, To extends Schema.Top>(
  from: From,
  to: To,
  decode: (value: From["Type"]) => To["Encoded"],
) =>
  from.pipe(
    Schema.decodeTo(
      to,
      SchemaTransformation.transform<To["Encoded"], From["Type"]>({
        decode,
        encode: () => {
          throw new Error("a stack file is never written")
        },
      }),
    ),
  )

/** An optional key, with what an editor shows of it. */
export const key = <S extends Schema.Top>(schema: S, description: string) =>
  Schema.optionalKey(schema.pipe(Schema.annotateEncoded({ description })))

/** The JSON Schema of a file, for editors. */
export const jsonSchemaOf = (file: Schema.Top, title: string): JsonSchema.JsonSchema => {
  const { schema } = JsonSchema.toDocumentDraft07(Schema.toJsonSchemaDocument(file, { onExcessProperty: "error" }))
  return { $schema: "http://json-schema.org/draft-07/schema#", title, ...schema, patternProperties: { "^x-": {} } }
}

/** Any scalar, as it was written. */
export const Text = readAs(
  Schema.Union([Schema.String, Schema.Finite, Schema.Boolean]).annotate({ expected: "text" }),
  Schema.String,
  String,
)

const truths = ["true", "yes", "on"].flatMap(spellings)
function spellings(word: string): ReadonlyArray<string> {
  return [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)]
}

/** A boolean, also as YAML 1.1 spells them. */
export const Flag = readAs(
  Schema.Union([
    Schema.Boolean,
    Schema.Literals([...truths, ...["false", "no", "off"].flatMap(spellings)]).annotate({ expected: "true or false" }),
  ]).annotate({ expected: "true or false" }),
  Schema.Boolean,
  (value) => truths.includes(String(value)),
)

const digits = Schema.String.check(Schema.isPattern(/^\d{1,15}$/, { expected: "a whole number" }))

/** A whole number from 0 up, quoted or not. */
export const Count = readAs(
  Schema.Union([Schema.Int.check(Schema.isGreaterThanOrEqualTo(0)), digits]).annotate({ expected: "a whole number" }),
  Schema.Int,
  Number,
)

const decimal = Schema.String.check(Schema.isPattern(/^\d+(?:\.\d+)?$/, { expected: "a number" }))

/** A number that `schema` checks. It may also be quoted, or be written like `1.50`, which `parseYaml` keeps as text. */
export const numeric = (schema: Schema.Codec<number>) =>
  Schema.Union([schema, readAs(decimal, schema, Number)]).annotate({ expected: "a number" })

/** A list of text, or one item by itself. */
export const Texts = readAs(Schema.Union([Text, Schema.Array(Text)]), Schema.Array(Schema.String), (value) =>
  typeof value === "string" ? [value] : value,
)

type Path = ReadonlyArray<PropertyKey>

interface Finding {
  readonly path: Path
  readonly message: string
  /** For an unknown key: the keys that the Schema does have. */
  readonly known?: ReadonlyArray<string>
}

const kinds: Readonly<Record<string, string>> = {
  Objects: "a mapping",
  Arrays: "a list",
  String: "text",
  Number: "a number",
  Boolean: "true or false",
}

const expectedOf = (ast: AST): ReadonlyArray<string> => {
  if (typeof ast.annotations?.expected === "string") return [ast.annotations.expected]
  if (ast.encoding) return expectedOf(ast.encoding.at(-1)?.to ?? ast.encoding[0].to)
  if (ast._tag === "Union") return [...new Set(ast.types.flatMap(expectedOf))]
  if (ast._tag === "Literal") return [String(ast.literal)]
  return [kinds[ast._tag] ?? []].flat()
}

const shown = (value: unknown): string => {
  if (value === null || value === undefined) return "nothing"
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a mapping"
  return JSON.stringify(value).slice(0, 80)
}

const findingsOf = (issue: SchemaIssue.Issue, root: unknown, path: Path): ReadonlyArray<Finding> => {
  const expected = (what: ReadonlyArray<string>): ReadonlyArray<Finding> => {
    const value = path.reduce((part, key) => (Predicate.hasProperty(part, key) ? part[key] : undefined), root)
    const list = what.length < 2 ? what.join() : `${what.slice(0, -1).join(", ")} or ${what.at(-1)}`
    return [{ path, message: `expected ${list}, but found ${shown(value)}` }]
  }
  switch (issue._tag) {
    case "Pointer":
      return findingsOf(issue.issue, root, [...path, ...issue.path])
    case "Encoding":
      return findingsOf(issue.issue, root, path)
    case "Composite":
    case "AnyOf":
      if (issue.issues.length === 0) return expected(expectedOf(issue.ast))
      return issue.issues.flatMap((each) => findingsOf(each, root, path))
    case "InvalidType":
      return expected(expectedOf(issue.ast))
    case "MissingKey":
      return [{ path, message: typeof path.at(-1) === "number" ? "the list is empty" : "is missing" }]
    case "UnexpectedKey": {
      const keys = issue.ast._tag === "Objects" ? issue.ast.propertySignatures : []
      return [{ path, message: `key "${String(path.at(-1))}"`, known: keys.map(({ name }) => String(name)) }]
    }
    case "Filter": {
      const message = SchemaIssue.defaultCheckHook(issue)
      return message ? [{ path, message }] : expected([String(issue.filter.annotations?.expected ?? "another value")])
    }
    default:
      return [{ path, message: SchemaIssue.defaultLeafHook(issue) }]
  }
}

const labelOf = (path: Path): string => path.map(String).join(".")
const at = (path: Path, message: string): string => (path.length === 0 ? message : `${labelOf(path)}: ${message}`)

/** How a format names things. */
export interface Dialect {
  /** The key that holds the processes. */
  readonly processes: string
  /** Whether a key that the Schema lacks is an `error`, or a `warning` that it is not supported. */
  readonly otherKeys: "error" | "warning"
  /** The format's names for a spec's keys. */
  readonly keys?: Readonly<Record<string, string>>
}

/** Decodes a file. At its top, keys that start with `x-` are free, to hold anchors. */
export const decodeYaml = <S extends Schema.Codec<unknown, unknown>>(
  source: Source,
  { value: whole, lineOf }: Yaml,
  schema: S,
  dialect: Pick<Dialect, "otherKeys"> & Partial<Dialect>,
): Effect.Effect<S["Type"], StackFileError> =>
  Effect.suspend(() => {
    const entries = isMapping(whole) ? Object.entries(whole).filter(([key]) => !key.startsWith("x-")) : undefined
    const value = entries ? Object.fromEntries(entries) : whole
    const processes = isMapping(value) && dialect.processes !== undefined ? value[dialect.processes] : undefined
    const count = isMapping(processes) ? Object.keys(processes).length : 0
    if (count > maxProcesses) return Effect.fail(refuse(source.path, [{ message: tooManyProcesses(count) }]))

    const decode = (onExcessProperty: "error" | "ignore") =>
      Schema.decodeUnknownResult(schema)(value, { errors: "all", onExcessProperty })
    const strict = decode("error")
    if (Result.isSuccess(strict)) return Effect.succeed(strict.success)
    const result = dialect.otherKeys === "error" ? strict : decode("ignore")
    if (Result.isFailure(result)) {
      const problems = findingsOf(result.failure.issue, value, [])
        .slice(0, 1000)
        .map(({ path, message, known }) => {
          if (!known) return { line: lineOf(path), message: at(path, message) }
          const hint = didYouMean(String(path.at(-1)), known) || `; the keys here are ${known.join(", ")}`
          return { line: lineOf(path), message: at(path.slice(0, -1), `unknown ${message}${hint}`) }
        })
      return Effect.fail(refuse(source.path, problems))
    }
    for (const { path, message, known } of findingsOf(strict.failure.issue, value, []).slice(0, 1000)) {
      if (!known || String(path.at(-1)).startsWith("x-")) continue
      warn(source, {
        line: lineOf(path),
        message: at(path.slice(0, -1), `the ${message} is not supported, and is ignored`),
      })
    }
    return Effect.succeed(result.success)
  })

/** Gives the function that finds a spec's parts in a file of this dialect. */
export const locator =
  ({ lineOf }: Yaml, dialect: Dialect): ParsedStack["locate"] =>
  (specPath) => {
    const path = [dialect.processes, ...specPath.map((key, index) => (index === 1 && dialect.keys?.[key]) || key)]
    return { line: lineOf(path), label: labelOf(path) }
  }
