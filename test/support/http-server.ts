import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import { Effect, Layer, ManagedRuntime } from "effect"
import { HttpRouter } from "effect/http"
import { createServer } from "node:http"
import { onTestFinished } from "vitest"
import { makeClient } from "./http.ts"
import { SessionsHttp } from "../../packages/core/src/http.ts"
import { Sessions } from "../../packages/core/src/index.ts"
import { LocalSessions } from "../../packages/core/src/local.ts"

/** Mounts the routes as a user would, over sessions in this process, on a free loopback port. */
export const mount = async (options = {}, services = Layer.empty) => {
  const token = "a-token-for-tests"
  const node = createServer()
  const runtime = ManagedRuntime.make(
    HttpRouter.serve(SessionsHttp.layer({ token, ...options }), {
      disableLogger: services === Layer.empty,
      disableListenLog: true,
    }).pipe(
      Layer.provide(NodeHttpServer.layer(() => node, { host: "127.0.0.1", port: 0 })),
      Layer.provideMerge(LocalSessions.layer),
      Layer.provide(services),
    ),
  )
  onTestFinished(() => {
    node.closeAllConnections()
    return runtime.dispose()
  })
  const sessions = await runtime.runPromise(Effect.service(Sessions))
  return { ...makeClient(`http://127.0.0.1:${node.address().port}`, token), sessions, run: runtime.runPromise }
}
