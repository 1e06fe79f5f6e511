// Tests an API against the real redis-server, each as a layer. Run it with `npx vitest run --root examples integration`.
import { Process, ProcessSupervisor } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { Context, Effect, Layer, ManagedRuntime, Schedule } from "effect"
import { afterAll, expect, test } from "vitest"

class Redis extends Context.Service()("Redis") {}
class Api extends Context.Service()("Api") {}

const get = (port, path) =>
  Effect.tryPromise(async (signal) => {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { signal })
    if (!response.ok) throw new Error(`status ${response.status}`)
    return response.text()
  })

const RedisLive = Process.layer(Redis, {
  command: "redis-server",
  args: ["--port", "$PORT", "--bind", "127.0.0.1", "--save", ""],
  port: "auto",
  ready: /Ready to accept connections/,
})

// The API asks for Redis, so it starts after redis is ready, and stops before redis does.
const ApiLive = Process.layer(
  Api,
  Effect.gen(function* () {
    const redis = yield* Redis
    return {
      name: "api",
      command: process.execPath,
      args: [`${import.meta.dirname}/counter-api.js`],
      env: { REDIS_PORT: `${redis.port}` },
      port: "auto",
      ready: ({ port }) => get(port, "/health"),
      restart: Schedule.exponential("100 millis"),
    }
  }),
)

// To watch the processes in the dashboard, provide `RemoteSessions.layer` in place of the last two.
const runtime = ManagedRuntime.make(
  ApiLive.pipe(Layer.provide(RedisLive), Layer.provide(ProcessSupervisor.layer), Layer.provide(LocalSessions.layer)),
)
afterAll(() => runtime.dispose())

test("the count of visits outlives a restart of the API", () =>
  Effect.gen(function* () {
    const { port, session } = yield* Api
    expect(yield* get(port, "/visits")).toBe("1")

    yield* session.restart()
    yield* session.waitFor({ ready: true })

    expect(yield* get(port, "/visits")).toBe("2")
  }).pipe(runtime.runPromise))
