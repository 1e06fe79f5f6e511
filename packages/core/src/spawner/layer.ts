import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as PlatformError from "effect/PlatformError"
import type * as ChildProcess from "effect/process/ChildProcess"
import * as Spawner from "effect/process/ChildProcessSpawner"
import * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"
import { Session } from "../client/session.ts"
import type { SessionError } from "../domain/errors.ts"
import { Sessions, type SessionsApi } from "../domain/sessions.ts"
import { refusalOf, requestOf, stdinOf, stdoutOf } from "./options.ts"
import { stdinSink, withoutAddedReturns } from "./stdio.ts"

const module = "ChildProcess"

const refuse = (method: string, description: string) => PlatformError.badArgument({ module, method, description })

const spawnErrorTags: Partial<Record<string, PlatformError.SystemErrorTag>> = {
  "not-found": "NotFound",
  "bad-folder": "NotFound",
  "not-executable": "PermissionDenied",
}

const asPlatformError = (method: string) => (cause: SessionError) => {
  if (cause._tag === "InvalidRequest") return refuse(method, cause.message)
  const _tag = (cause._tag === "CannotSpawn" && spawnErrorTags[cause.reason]) || "Unknown"
  return PlatformError.systemError({ _tag, module, method, description: cause.message, cause })
}

const noExitCode = (description: string) =>
  PlatformError.systemError({ _tag: "Unknown", module, method: "exitCode", description })

const noStderr = refuse("stderr", "a terminal merges stderr into stdout; read stdout or all")
const noDescriptors = refuse("fd", "a terminal has no additional descriptors")

const printToStdout = (data: Uint8Array) =>
  Effect.callback<void>((resume) => {
    process.stdout.write(data, () => resume(Effect.void))
  })

const spawnSession = Effect.fnUntraced(function* (sessions: SessionsApi, command: ChildProcess.Command) {
  if (command._tag === "PipedCommand")
    return yield* refuse("spawn", "a terminal cannot be piped to another command; write the pipe in a shell command")
  const refusal = refusalOf(command)
  if (refusal) return yield* refuse("spawn", refusal)
  const { options } = command
  const session = yield* Session.spawn(requestOf(command)).pipe(
    Effect.provideService(Sessions, sessions),
    Effect.mapError(asPlatformError("spawn")),
  )
  const kill = ({
    killSignal = options.killSignal,
    forceKillAfter = options.forceKillAfter,
  }: ChildProcess.KillOptions = {}) =>
    session
      .stop({ signal: killSignal, grace: forceKillAfter })
      .pipe(Effect.asVoid, Effect.mapError(asPlatformError("kill")))
  if (options.killSignal || options.forceKillAfter !== undefined)
    yield* Effect.addFinalizer(() => Effect.ignore(kill()))
  const { pid } = yield* Effect.mapError(session.info, asPlatformError("spawn"))

  /** Nobody awaits the stream that is given as `stdin`, so its failure is that of the output and the exit. */
  const inputFailure = yield* Deferred.make<never, PlatformError.PlatformError>()
  const { source, endOnDone } = stdinOf(options)
  const stdin = Sink.mapError(stdinSink(sessions, session, endOnDone), asPlatformError("stdin"))
  if (source === "ignore" || typeof source === "object") {
    yield* Stream.run(source === "ignore" ? Stream.empty : source, stdin).pipe(
      Effect.catch((error) =>
        Object(error.reason.cause)._tag === "SessionExited" ? Effect.void : Deferred.fail(inputFailure, error),
      ),
      Effect.forkScoped,
    )
  }

  const output = withoutAddedReturns(Stream.mapError(session.output, asPlatformError("stdout"))).pipe(
    Stream.interruptWhen(Deferred.await(inputFailure)),
  )
  const target = stdoutOf(options)
  const isPassedOn = target === "inherit" || target === "ignore"
  const passingOn = yield* Effect.forkScoped(
    isPassedOn ? Stream.runForEach(output, target === "inherit" ? printToStdout : () => Effect.void) : Effect.void,
  )
  const stdout = typeof target === "object" ? Stream.transduce(output, target) : isPassedOn ? Stream.empty : output

  const exitStatus = Effect.gen(function* (): Effect.fn.Return<Spawner.ExitStatus, PlatformError.PlatformError> {
    const { exitCode, signal } = yield* Effect.mapError(session.awaitExit, asPlatformError("exitCode"))
    yield* Fiber.join(passingOn)
    if (signal !== null) return { _tag: "Signaled", signal: signal as ChildProcess.Signal }
    if (exitCode === null) return yield* noExitCode("the exit code was lost with the keeper")
    return { _tag: "Exited", code: Spawner.ExitCode(exitCode) }
  }).pipe(Effect.raceFirst(Deferred.await(inputFailure)))

  return Spawner.makeHandle({
    pid: Spawner.ProcessId(pid ?? 0),
    exitStatus,
    exitCode: Effect.flatMap(exitStatus, (status) =>
      status._tag === "Exited"
        ? Effect.succeed(status.code)
        : Effect.fail(noExitCode(`it was ended by ${status.signal}`)),
    ),
    isRunning: Effect.mapError(
      Effect.map(session.info, ({ status }) => status === "running"),
      asPlatformError("isRunning"),
    ),
    kill,
    stdin,
    stdout,
    all: stdout,
    stderr: isPassedOn ? Stream.empty : Stream.fail(noStderr),
    getInputFd: () => Sink.fail(noDescriptors),
    getOutputFd: () => Stream.fail(noDescriptors),
    unref: Effect.fail(refuse("unref", "the session ends with its scope; use Sessions.create for one that stays")),
  })
})

/** Effect's `ChildProcessSpawner`, with a session for each command. What a terminal cannot give fails with `BadArgument`. */
export const layer: Layer.Layer<Spawner.ChildProcessSpawner, never, Sessions> = Layer.effect(
  Spawner.ChildProcessSpawner,
  Effect.map(Sessions, (sessions) => {
    const spawn = (command: ChildProcess.Command) => spawnSession(sessions, command)
    // `string` and `lines` drain stderr without looking at it, which must not fail them.
    const helpers = Spawner.make((command) =>
      Effect.map(spawn(command), (handle) => Spawner.makeHandle({ ...handle, stderr: Stream.empty })),
    )
    return { ...helpers, spawn }
  }),
)
