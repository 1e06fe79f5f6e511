import * as Rpc from "effect/rpc/Rpc"
import * as RpcGroup from "effect/rpc/RpcGroup"
import * as Schema from "effect/Schema"
import { SessionError } from "../domain/errors.ts"
import { SupervisorError } from "../supervisor/service.ts"
import { operations } from "./operations.ts"

const error = Schema.Union([SessionError, SupervisorError])

/**
 * Every operation as an RPC of its name. An item of a stream is a whole batch: each is acknowledged before the next
 * is sent, so over a slow link the size of a batch decides the throughput.
 */
export const Api = RpcGroup.make(
  ...Object.entries(operations).map(([name, { request, result, streams }]) => {
    const success: Schema.Codec<unknown, unknown> = streams ? Schema.Array(result) : result
    return Rpc.make(name, { payload: request, success, error, stream: streams })
  }),
)

/** The largest message that a daemon takes. It closes the connection of a client that sends more. */
export const maxRequestBytes = 16 * 1024 * 1024
