import * as ByteSize from "effect/ByteSize"
import * as Effect from "effect/Effect"
import * as HttpApiMiddleware from "effect/http-api/HttpApiMiddleware"
import * as Headers from "effect/http/Headers"
import * as HttpEffect from "effect/http/HttpEffect"
import { MaxBodySize } from "effect/http/HttpIncomingMessage"
import * as HttpRouter from "effect/http/HttpRouter"
import { HttpServerRequest, ParsedSearchParams } from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import type * as Schema from "effect/Schema"
import { createHash, timingSafeEqual } from "node:crypto"
import { IncomingMessage } from "node:http"
import { InvalidRequest } from "../domain/errors.ts"
import { invalidRequest } from "../domain/validate.ts"
import { Explain, Guard, openApi } from "./api.ts"
import { BodyTooLarge, Forbidden, Unauthorized } from "./errors.ts"
import { maxMessageBytes, type Options } from "./options.ts"
import type { Tickets } from "./tickets.ts"

type Allowed = Pick<Options, "allowedHosts" | "allowedOrigins">

const loopbackNames = ["localhost", "127.0.0.1", "::1"]

/** A name or an address as it is compared: an IPv4 client of an IPv6 listener arrives at `::ffff:` and its address. */
const canonical = (name: string) => name.toLowerCase().replace(/^\[(.*)\]$|^::ffff:(?=.*\.)/, "$1")

/**
 * Why a request is foreign, if it is. Another site's page shows in `Origin`; one that has pointed its own name at
 * this machine shows in `Host`. The port of `Host` is free, since a tunnel changes it.
 */
export const foreignness = (
  { host = "", origin }: Readonly<Record<string, string | undefined>>,
  names: ReadonlyArray<string>,
  origins: ReadonlyArray<string> = [],
): string | undefined => {
  const [, name = ""] = /^(\[[^\]]+\]|[^:]+)(?::\d*)?$/.exec(host) ?? []
  if (name === "" || ![...loopbackNames, ...names].map(canonical).includes(canonical(name))) {
    return `this server does not answer to the name "${host}"`
  }
  const own = [`http://${host}`, `https://${host}`, ...origins].map((url) => url.toLowerCase())
  return origin === undefined || own.includes(origin.toLowerCase())
    ? undefined
    : `a page from ${origin} may not use this server`
}

const foreignReasonOf = ({ headers, source }: HttpServerRequest, { allowedHosts = [], allowedOrigins }: Allowed) => {
  const arrivedAt = source instanceof IncomingMessage ? source.socket.localAddress : undefined
  return foreignness(headers, arrivedAt ? [arrivedAt, ...allowedHosts] : allowedHosts, allowedOrigins)
}

/** Gives a route of your own, such as a page, the API's check of `Origin` and `Host`. */
export const refuseForeign =
  (options: Allowed = {}) =>
  <E, R>(
    route: Effect.Effect<HttpServerResponse.HttpServerResponse, E, R>,
  ): Effect.Effect<HttpServerResponse.HttpServerResponse, E, R | HttpServerRequest> =>
    Effect.flatMap(HttpServerRequest, (request) => {
      const message = foreignReasonOf(request, options)
      if (message === undefined) return route
      return Effect.succeed(HttpServerResponse.jsonUnsafe({ _tag: "Forbidden", message }, { status: 403 }))
    })

/** Tokens are compared by digest. All digests have the same length, so the comparison does not reveal the token's. */
const digest = (token: string) => createHash("sha256").update(token).digest()

/** The request with its body read. A body is JSON whatever its label, since `curl -d` gives it a wrong one. */
const withBody = Effect.fnUntraced(function* (given: HttpServerRequest) {
  if (given.method === "GET") return given
  const request = given.modify({ headers: Headers.set(given.headers, "content-type", "application/json") })
  yield* request.arrayBuffer.pipe(
    Effect.provideService(MaxBodySize, ByteSize.bytes(maxMessageBytes)),
    Effect.mapError(({ reason }) =>
      reason._tag === "RequestParseError" && reason.reason === "BodyTooLarge"
        ? new BodyTooLarge({ message: "a body holds at most 1 MiB" })
        : new InvalidRequest({ message: "the body could not be read" }),
    ),
  )
  return request
})

const textOf = (given: unknown) => (typeof given === "string" ? given : "")

/** The password of `user:password` in base64. Any user will do. */
const passwordIn = (encoded = "") => /:(.*)/s.exec(Buffer.from(encoded, "base64").toString())?.[1]

/** Lets the page that sent a request, which has passed the check of its origin, read the reply. */
const allowCors = ({ headers: { origin } }: HttpServerRequest, { allowedOrigins = [] }: Allowed) =>
  origin === undefined || allowedOrigins.length === 0
    ? Effect.void
    : HttpEffect.appendPreResponseHandler((_, response) =>
        Effect.succeed(
          HttpServerResponse.setHeaders(response, { "access-control-allow-origin": origin, vary: "origin" }),
        ),
      )

/** Answers CORS preflight requests, which a browser sends before another site's page may send the token. */
export const preflightLayer = (options: Allowed): Layer.Layer<never, never, HttpRouter.HttpRouter> => {
  if (!options.allowedOrigins?.length) return Layer.empty
  const answer = Effect.flatMap(HttpServerRequest, (request) => {
    const headers = {
      "access-control-allow-methods": "GET, POST, PUT, DELETE",
      "access-control-allow-headers": request.headers["access-control-request-headers"] ?? "",
      "access-control-max-age": "600",
    }
    return Effect.as(allowCors(request, options), HttpServerResponse.empty({ headers }))
  })
  const paths = Object.keys(openApi().paths).map((path) => `/${path.slice(1).replace("{id}", ":id")}` as const)
  return HttpRouter.use((router) =>
    Effect.forEach(paths, (path) => router.add("OPTIONS", path, refuseForeign(options)(answer))),
  )
}

/** The WebSocket routes. A browser cannot set a WebSocket's headers, so these routes take the token in their URL. */
const sockets = new Set(["connect", "watch"])

export const guardLayer = (options: Options, tickets: Tickets): Layer.Layer<Guard> =>
  Layer.sync(Guard, () => {
    const token = typeof options.token === "string" ? options.token : Redacted.value(options.token)
    const wanted = digest(token)
    return Guard.of({
      bearer: Effect.fnUntraced(function* (route, { credential, endpoint }) {
        const request = yield* HttpServerRequest
        const message = foreignReasonOf(request, options)
        if (message !== undefined) return yield* new Forbidden({ message })
        yield* allowCors(request, options)
        const query = sockets.has(endpoint.identifier) ? yield* ParsedSearchParams : {}
        const basic = /^basic +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1] ?? textOf(query.auth_token)
        const given = Redacted.value(credential) || textOf(query.token) || passwordIn(basic)
        if (given) {
          if (!timingSafeEqual(digest(given), wanted)) return yield* new Unauthorized({ message: "wrong token" })
        } else if (query.ticket === undefined) {
          return yield* new Unauthorized({ message: 'no token; send it as "Authorization: Bearer TOKEN"' })
        } else if (!tickets.redeem(textOf(query.ticket), (yield* HttpRouter.params).id ?? "")) {
          return yield* new Forbidden({ message: "that ticket is used, has expired, or is for another session" })
        }
        return yield* Effect.provideService(route, HttpServerRequest, yield* withBody(request))
      }),
    })
  })

/** JSON has no infinite numbers, so Schema names only their spellings where a time is wrong. */
const notATime = 'Expected "Infinity" | "-Infinity" | "NaN"'

const explain = (cause: Schema.SchemaError) =>
  new InvalidRequest({ message: invalidRequest(cause).message.replace(notATime, "Expected a number of milliseconds") })

export const explainLayer: Layer.Layer<Explain> = HttpApiMiddleware.layerSchemaErrorTransform(Explain, (error) =>
  // The kind "Body" means that the response failed to encode, which is the server's fault and not the client's.
  Effect.fail(error.kind === "Body" ? error : explain(error.cause)),
)
