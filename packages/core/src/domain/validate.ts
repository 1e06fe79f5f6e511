import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidRequest } from "./errors.ts"

/** A schema's complaint, on one line. */
export const invalidRequest = ({ message }: Schema.SchemaError): InvalidRequest =>
  new InvalidRequest({ message: message.replace(/\s*\n\s*/g, " ") })

/** Checks a request that came from a program, whose types may not have been checked, against its schema. */
export const validator = <S extends Schema.Codec<unknown, unknown>>(schema: S) => {
  const check = Schema.decodeUnknownEffect(Schema.toType(schema))
  return (request: S["Type"]): Effect.Effect<S["Type"], InvalidRequest> =>
    Effect.mapError(check(request), invalidRequest)
}
