// The lines of JSON that open a connection, before any RPC. They only ever gain optional fields, so that any
// client can tell any daemon's version, and stop it.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Duplex } from "node:stream"
import { Env, Inheritance } from "../domain/basics.ts"
import type { AttachRequest } from "../domain/requests.ts"

/** Raised whenever the RPC's messages change. */
export const protocol = 7

/** The daemon speaks first. `stopping` means that it is ending its sessions, and starts no more. */
export const DaemonGreeting = Schema.Struct({
  ptyard: Schema.String,
  protocol: Schema.Int,
  pid: Schema.Int,
  socket: Schema.String,
  stopping: Schema.Boolean,
  /** It is no daemon, but a stack in the foreground. */
  foreground: Schema.optionalKey(Schema.Boolean),
  /** The settings file that it follows. The greeting of any version must be readable, so later fields are optional. */
  settings: Schema.optionalKey(Schema.String),
  /** Its sessions outlive it, except `unkept` of them. A daemon with the same `era` has the same sessions. */
  keeper: Schema.optionalKey(Schema.Struct({ pid: Schema.NullOr(Schema.Int), era: Schema.String, unkept: Schema.Int })),
  /** Why some output or record is only in its memory; null if all is on disk. A daemon of 0.2.0 does not say. */
  unwritten: Schema.optionalKey(Schema.NullOr(Schema.String)),
  /** Added by `daemon proxy`: what stands for the caller's folder, environment and limits on that host. */
  caller: Schema.optionalKey(Schema.Struct({ cwd: Schema.String, env: Env, inherit: Schema.optionalKey(Inheritance) })),
})
export type DaemonGreeting = typeof DaemonGreeting.Type

/** The client's answer. `own` is `rpc` without the sessions of the others that serve this home. */
export const ClientGreeting = Schema.Struct({
  protocol: Schema.Int,
  wants: Schema.Literals(["rpc", "own", "terminal", "stop"]),
})
export type ClientGreeting = typeof ClientGreeting.Type

/** A daemon's last line to a client that wants `stop`. A daemon of 0.2.0 sends none. */
export const StopReport = Schema.Struct({
  /** Sentences on what it had to kill, and what it has spared. */
  remarks: Schema.Array(Schema.String),
  /** The processes that outlived SIGKILL. */
  survivors: Schema.Array(Schema.String),
})
export type StopReport = typeof StopReport.Type

/** How much may come before a greeting's end. A proxy's holds an environment, and a login script may print first. */
const maxGreetingBytes = 2 * 1024 * 1024

export const writeGreeting = (
  stream: NodeJS.WritableStream,
  greeting: DaemonGreeting | ClientGreeting | StopReport | AttachRequest,
): void => {
  stream.write(`\n${JSON.stringify(greeting)}\n`)
}

/** Reads up to the first line that is a greeting, and no further. `undefined` if the stream ends without one. */
export const readGreeting = <A>(stream: Duplex, schema: Schema.Codec<A>): Effect.Effect<A | undefined> =>
  Effect.callback((resume) => {
    const decode = Schema.decodeUnknownOption(Schema.fromJsonString(schema))
    let pending = Buffer.alloc(0)
    let total = 0
    const detach = () => {
      stream.off("readable", onReadable).off("close", onEnd).off("end", onEnd)
    }
    const finish = (greeting: A | undefined) => {
      detach()
      if (greeting !== undefined && pending.length > 0) stream.unshift(pending)
      // Node settles the stream's mode a tick after its last "readable" listener goes, and must do so before the next.
      setImmediate(() => resume(Effect.succeed(greeting)))
    }
    const onEnd = () => finish(undefined)
    const onReadable = () => {
      for (let data: Buffer | null = stream.read(); data !== null; data = stream.read()) {
        pending = Buffer.concat([pending, data])
        for (let end = pending.indexOf(10); end >= 0; end = pending.indexOf(10)) {
          const line = pending.toString("utf8", 0, end)
          pending = pending.subarray(end + 1)
          const greeting = line.startsWith("{") ? decode(line) : Option.none()
          if (Option.isSome(greeting)) return finish(greeting.value)
        }
        if ((total += data.length) > maxGreetingBytes) return onEnd()
      }
    }
    if (stream.destroyed) return onEnd()
    stream.on("readable", onReadable).on("close", onEnd).on("end", onEnd)
    return Effect.sync(detach)
  })
