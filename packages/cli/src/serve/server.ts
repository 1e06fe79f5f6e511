import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import { Sessions } from "@ptyard/core"
import { SessionsHttp } from "@ptyard/core/http"
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import { randomBytes } from "node:crypto"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { Finished, usageError } from "../finished.ts"
import { print, printJson, warn } from "../output.ts"
import { urlOf, warningFor } from "./address.ts"
import { notFound, pageRoutes } from "./page.ts"

interface ServeOptions {
  readonly port: number
  readonly listen: string
  readonly allowHost: ReadonlyArray<string>
  readonly allowOrigin: ReadonlyArray<string>
  readonly json: boolean
}

/** Twice the limit on streams, so that plain requests are still answered when that is reached. */
const maxConnections = 1024

/** The router's own limit is shorter than a session's name can be. */
const maxParamLength = 4096

const cannotListen = ({ listen, port }: ServeOptions, cause: unknown) => {
  // Node's `listen` fails with nothing else.
  const { code = "", message } = cause as NodeJS.ErrnoException
  const reasons: Record<string, string> = {
    EADDRINUSE: "the port is taken; choose another with --port, where 0 takes any free one",
    EADDRNOTAVAIL: "that is not an address of this machine",
    EACCES: "permission denied",
  }
  return new Finished({ exitCode: 1, message: `cannot listen on ${listen} port ${port}: ${reasons[code] ?? message}` })
}

/** Serves until it is interrupted. */
export const runServer = Effect.fnUntraced(function* (options: ServeOptions) {
  const chosen = process.env.PTYARD_TOKEN || undefined
  // Sessions and a new daemon inherit this environment, and a session's log would keep what `env` prints.
  delete process.env.PTYARD_TOKEN
  if (chosen !== undefined && !/^[!-~]{1,1024}$/.test(chosen)) {
    return yield* usageError("PTYARD_TOKEN takes up to 1024 printable ASCII characters, and no spaces")
  }
  const token = chosen ?? randomBytes(24).toString("base64url")
  yield* Sessions.use((sessions) => sessions.list())

  const node = Object.assign(createServer({ headersTimeout: 20_000, requestTimeout: 60_000 }), { maxConnections })
  // Finalizers run last first: the routes close their streams, the server stops, and stragglers are cut off.
  const serverScope = yield* Scope.fork(yield* Effect.scope)
  const allowedHosts = [options.listen, ...options.allowHost]
  const routes = yield* HttpRouter.toHttpEffect(
    Layer.merge(
      SessionsHttp.layer({ token, allowedHosts, allowedOrigins: options.allowOrigin }),
      pageRoutes(allowedHosts),
    ),
  ).pipe(Effect.provideService(HttpRouter.RouterConfig, { maxParamLength }))
  yield* Effect.gen(function* () {
    const listening = { host: options.listen, port: options.port, gracefulShutdownTimeout: "1 second" } as const
    const server = yield* NodeHttpServer.make(() => node, listening)
    yield* Effect.addFinalizer(() => Effect.sync(() => node.closeAllConnections()))
    // A path that cannot be decoded, such as /pty/100%, misses even the route for all paths.
    yield* server.serve(Effect.catchReason(routes, "HttpServerError", "RouteNotFound", () => Effect.succeed(notFound)))
  }).pipe(
    Scope.provide(serverScope),
    Effect.mapError(({ cause }) => cannotListen(options, cause)),
  )

  // The server listens on TCP by now, so its address is an `AddressInfo`.
  const { address, port } = node.address() as AddressInfo
  const url = urlOf(address, port)
  const warning = warningFor(address)
  if (warning) warn(warning)
  if (options.json) yield* printJson({ url, token })
  else {
    // A browser sends no fragment to any server. A chosen token outlives this run, so it stays out of a service's log.
    yield* print(chosen === undefined ? `${url}/#token=${token}` : `${url}/`)
    warn(
      `serving until Ctrl-C; ${chosen ? "the page asks for PTYARD_TOKEN" : "this link gives a shell, so keep it to yourself"}`,
    )
  }
  return yield* Effect.never
}, Effect.scoped)
