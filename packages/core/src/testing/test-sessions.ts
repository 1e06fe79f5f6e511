import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { basename } from "node:path"
import { CannotSpawn } from "../domain/errors.ts"
import { Sessions, type SessionsApi } from "../domain/sessions.ts"
import { PtyHost, type SessionProcesses } from "../pty/host.ts"
import { sessionsLayer } from "../session/service.ts"
import { ShellIntegration } from "../shell/scripts.ts"
import { didYouMean } from "../text/nearest.ts"
import { type FakeProgram, makeFakeProgram, sweepFakeProgram } from "./fake-program.ts"
import { recordingHost, type SaveRecording } from "./recorded.ts"
import { runScript, type Script } from "./script.ts"

export { fromRecording, type ReplayOptions, type SaveRecording } from "./recorded.ts"
export type { Script, ScriptTerminal } from "./script.ts"

/** Above the highest pid that Linux or macOS gives out, so that code under test cannot signal a real process by it. */
const firstPid = 5_000_000

const scriptedHost = (scripts: Readonly<Record<string, Script>>): PtyHost["Service"] => {
  const known = new Map(Object.entries(scripts))
  let nextPid = firstPid
  const scriptOf = (command: string) => {
    const script = known.get(command) ?? known.get(basename(command))
    const message = `cannot run "${command}": TestSessions has no script for it${didYouMean(command, [...known.keys()])}`
    return script ? Effect.succeed(script) : Effect.fail(new CannotSpawn({ command, reason: "not-found", message }))
  }
  const processesOf = (): SessionProcesses => {
    let latest: FakeProgram | undefined
    return {
      spawn: Effect.fnUntraced(function* (launch, size, hooks) {
        const script = yield* scriptOf(launch.command)
        const program = makeFakeProgram(nextPid++, launch, size, hooks)
        latest = program
        yield* runScript(script, program)
        return { ...program.terminal, isScripted: true }
      }),
      adopt: () => Effect.die("scripted programs are never taken over"),
      sweep: (options) => Effect.suspend(() => sweepFakeProgram(latest, options)),
      usage: Effect.sync(() => latest!.usage),
    }
  }
  return { check: ({ command }) => Effect.asVoid(scriptOf(command)), processesOf }
}

/**
 * Real sessions, whose programs are scripts, by command. No process starts, and all times follow the clock that the layer
 * is built with, such as `TestClock`.
 */
export const layer = (scripts: Readonly<Record<string, Script>>): Layer.Layer<Sessions> =>
  sessionsLayer().pipe(
    Layer.provide([Layer.sync(PtyHost, () => scriptedHost(scripts)), Layer.succeed(ShellIntegration, () => false)]),
  )

/** As `LocalSessions.layer`, and it records each run with its input, for `fromRecording`. Secrets are left out. */
export const layerRecording = (save: SaveRecording): Layer.Layer<Sessions> =>
  Layer.unwrap(
    Effect.gen(function* () {
      // Loaded late, so that scripted tests need no native addon.
      const { layerOn, directHost } = yield* Effect.promise(() => import("../session/real-layer.ts"))
      const secretive = new Set<string>()
      const host = Layer.effect(
        PtyHost,
        Effect.map(PtyHost, (real) => recordingHost(real, secretive, save)),
      )
      const markingSecrets = (sessions: SessionsApi): SessionsApi => ({
        ...sessions,
        sendSecret: (request) =>
          Effect.acquireUseRelease(
            Effect.tap(sessions.get({ id: request.id }), ({ id }) => Effect.sync(() => secretive.add(id))),
            () => sessions.sendSecret(request),
            ({ id }) => Effect.sync(() => secretive.delete(id)),
          ),
      })
      return Layer.effect(Sessions, Effect.map(Sessions, markingSecrets)).pipe(
        Layer.provide(layerOn(Layer.provide(host, directHost))),
      )
    }),
  )
