import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Issue } from "effect/SchemaIssue"
import { didYouMean } from "../text/nearest.ts"
import { printable } from "../text/printable.ts"
import { InvalidRequest } from "./errors.ts"
import { Target } from "./requests.ts"

/** `["conditions"][0]["idle"]` as `conditions[0].idle`. */
const dotted = (path: string) => path.replace(/\["(\w+)"\]/g, ".$1").replace(/^\./, "")

/** The complaint about the first unknown key among a schema's issues, with the nearest known key. */
const unknownKeyIn = (issue: Issue, path: ReadonlyArray<PropertyKey> = []): string | undefined => {
  if (issue._tag === "Pointer") return unknownKeyIn(issue.issue, [...path, ...issue.path])
  if (issue._tag === "Filter" || issue._tag === "Encoding") return unknownKeyIn(issue.issue, path)
  if ("issues" in issue) return issue.issues.map((each) => unknownKeyIn(each, path)).find(Boolean)
  if (issue._tag !== "UnexpectedKey" || issue.ast._tag !== "Objects") return undefined
  const key = String(path.at(-1))
  const parent = path.slice(0, -1).map((step) => `[${JSON.stringify(step)}]`)
  const where = parent.length > 0 ? ` in ${dotted(parent.join(""))}` : ""
  const known = issue.ast.propertySignatures.map(({ name }) => String(name))
  return printable(`unknown key "${key}"${where}${didYouMean(key, known)}`)
}

/** A schema's complaint, on one line, with the field in brackets. */
export const invalidRequest = ({ message, issue }: Schema.SchemaError): InvalidRequest =>
  new InvalidRequest({
    message:
      unknownKeyIn(issue) ??
      message.replace(/\n\s*at (.*)/g, (_, path: string) => ` (at ${dotted(path)})`).replace(/\s*\n\s*/g, " "),
  })

/**
 * A misspelt key that was left out would make a call do something else than was meant. A request that has only an `id` has
 * no key to misspell, so a whole `Info` will do for it.
 */
export const parseOptionsFor = (schema: Schema.Top) =>
  ({ onExcessProperty: schema === Target ? "ignore" : "error" }) as const

/** Checks a request that came from a program, whose types may not have been checked, against its schema. */
export const validator = <S extends Schema.Codec<unknown, unknown>>(schema: S) => {
  const check = Schema.decodeUnknownEffect(Schema.toType(schema), parseOptionsFor(schema))
  return (request: S["Type"]): Effect.Effect<S["Type"], InvalidRequest> =>
    Effect.mapError(check(request), invalidRequest)
}
