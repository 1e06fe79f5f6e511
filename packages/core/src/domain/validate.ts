import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidRequest } from "./errors.ts"

/** `["conditions"][0]["idle"]` as `conditions[0].idle`. */
const dotted = (path: string) => path.replace(/\["(\w+)"\]/g, ".$1").replace(/^\./, "")

/** A schema's complaint, on one line, with the field in brackets. */
export const invalidRequest = ({ message }: Schema.SchemaError): InvalidRequest =>
  new InvalidRequest({
    message: message.replace(/\n\s*at (.*)/g, (_, path: string) => ` (at ${dotted(path)})`).replace(/\s*\n\s*/g, " "),
  })

/** Checks a request that came from a program, whose types may not have been checked, against its schema. */
export const validator = <S extends Schema.Codec<unknown, unknown>>(schema: S) => {
  const check = Schema.decodeUnknownEffect(Schema.toType(schema))
  return (request: S["Type"]): Effect.Effect<S["Type"], InvalidRequest> =>
    Effect.mapError(check(request), invalidRequest)
}
