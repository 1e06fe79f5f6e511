import { SessionsHttp } from "@ptyard/core/http"
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import { readFile } from "node:fs/promises"

const assets = [
  ["/", "index.html", "text/html; charset=utf-8"],
  ["/main.js", "main.js", "text/javascript; charset=utf-8"],
  ["/style.css", "style.css", "text/css; charset=utf-8"],
  ["/icon.svg", "icon.svg", "image/svg+xml"],
] as const

const headers = {
  // xterm.js writes style elements of its own.
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "cross-origin-opener-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cache-control": "no-cache",
}

/** The answer to an unknown path. */
export const notFound = HttpServerResponse.jsonUnsafe(
  { _tag: "RouteNotFound", message: "no such route; /openapi.json lists them" },
  { status: 404 },
)

/** The page's files, which hold no secret and so need no token, and the answer to any unknown path. */
export const pageRoutes = (allowedHosts: ReadonlyArray<string>) =>
  HttpRouter.use(
    Effect.fnUntraced(function* (router) {
      const guarded = SessionsHttp.refuseForeign({ allowedHosts })
      for (const [path, file, contentType] of assets) {
        // The build puts this folder beside the bundle.
        const body = yield* Effect.promise(() => readFile(new URL(`page/${file}`, import.meta.url)))
        const response = HttpServerResponse.uint8Array(body, { contentType, headers })
        yield* router.add("GET", path, guarded(Effect.succeed(response)))
      }
      yield* router.add("*", "*", guarded(Effect.succeed(notFound)))
    }),
  )
