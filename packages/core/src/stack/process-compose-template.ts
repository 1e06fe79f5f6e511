// The part of Go's templates that process-compose files use: {{.NAME}}, {{.a.b}}, {{"text"}} and {{or A B}}.
import { partsOf } from "./limits.ts"
import { isMapping } from "./yaml.ts"

/** What `vars` holds. */
type Vars = Readonly<Record<string, unknown>>

/** `{{- ` and ` -}}` also take away the white space beside them. */
const action = /(?:(?<!\s)\s*\{\{-(?=\s)|\{\{)((?:"(?:[^"\\\n]|\\.)*"|`[^`]*`|[^{}"`])*?)(?:\s-\}\}\s*|\}\})/g

const term = /"[^"\\]*"|`[^`]*`|\S+/g

const unsupported = Symbol()

const valueOf = (text: string, vars: Vars): unknown => {
  if (/^(?:"[^"\\]*"|`[^`]*`)$/.test(text)) return text.slice(1, -1)
  if (/^\d{1,15}$/.test(text)) return Number(text)
  if (!/^(?:\.\w+)+$/.test(text)) return unsupported
  const keys = text.split(".").slice(1)
  return keys.reduce<unknown>((part, key) => (isMapping(part) && Object.hasOwn(part, key) ? part[key] : null), vars)
}

/** What an action prints, or else why it cannot. */
const evaluate = (body: string, vars: Vars): string | { readonly cause: string } => {
  const [first = "", ...rest] = body.match(term) ?? []
  const values = (first === "or" ? rest : [first]).map((each) => valueOf(each, vars))
  const value = values.find(Boolean) ?? values.at(-1)
  if (values.includes(unsupported) || (first === "or") !== rest.length > 0) return { cause: "is not supported" }
  return typeof value === "object" ? { cause: "has no text in vars" } : String(value)
}

/** The parts of a template that is filled in. `warn` is told of the first action that is left as it is. */
export const renderedParts = (text: string, vars: Vars, warn: (message: string) => void): ReadonlyArray<string> => {
  let message: string | undefined
  const parts = partsOf(text, action, ([all, body = ""]) => {
    const result = evaluate(body, vars)
    if (typeof result === "string") return result
    message ??= `the template ${all.trim().slice(0, 80)} ${result.cause}, and is left as it is`
    return all
  })
  if (message !== undefined) warn(message)
  return parts
}
