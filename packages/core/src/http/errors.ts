import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as Schema from "effect/Schema"
import * as E from "../domain/errors.ts"

const fields = { message: Schema.String }
const status = (httpApiStatus: number) => ({ httpApiStatus })

export class Unauthorized extends Schema.TaggedError<Unauthorized>()("Unauthorized", fields, status(401)) {}
export class Forbidden extends Schema.TaggedError<Forbidden>()("Forbidden", fields, status(403)) {}
export class BodyTooLarge extends Schema.TaggedError<BodyTooLarge>()("BodyTooLarge", fields, status(413)) {}
export class TooManyStreams extends Schema.TaggedError<TooManyStreams>()("TooManyStreams", fields, status(429)) {}

/** The errors of `Sessions`, each with its status. */
export const invalid = E.InvalidRequest.pipe(HttpApiSchema.status(400))
export const cannotSpawn = E.CannotSpawn.pipe(HttpApiSchema.status(400))
export const notFound = E.SessionNotFound.pipe(HttpApiSchema.status(404))
export const exited = E.SessionExited.pipe(HttpApiSchema.status(409))
export const nameTaken = E.NameTaken.pipe(HttpApiSchema.status(409))
/** A timeout gets 409 too, because browsers and proxies repeat a request that gets 408. */
export const waitFailed = E.WaitFailed.pipe(HttpApiSchema.status(409))
export const execFailed = E.ExecFailed.pipe(HttpApiSchema.status(409))
export const queueFull = E.InputQueueFull.pipe(HttpApiSchema.status(429))
export const unreachable = E.Unreachable.pipe(HttpApiSchema.status(503))
