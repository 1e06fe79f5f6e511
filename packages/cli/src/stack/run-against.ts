// Runs a command against a stack that is up only for as long as the command runs.
import { type Info, ProcessSupervisor, Sessions, type UpRequest } from "@ptyard/core"
import { sentence } from "@ptyard/core/internal/text"
import * as Effect from "effect/Effect"
import { Finished } from "../finished.ts"
import { warn } from "../output.ts"
import { exitCodeOf } from "../signals.ts"
import { awaitSignals, serveOtherCommands, takeDown } from "./foreground.ts"
import { awaitReady, showLastLines } from "./readiness.ts"
import { runCommand } from "./run-command.ts"

const explain = (info: Info) => {
  warn(sentence(info.name, info))
  return showLastLines(info.id, info.name)
}

const hadTrouble = ({ state, restarts, activity, attention }: Info) =>
  state === "failed" ||
  activity?.state === "error" ||
  attention?.reason === "crashed" ||
  (restarts > 0 && state !== "completed")

/** Runs `argv` once the stack is ready, takes the stack down whatever happens, and ends with the exit code for it all. */
export const runAgainst = Effect.fnUntraced(function* (
  request: UpRequest,
  argv: ReadonlyArray<string>,
  timeout: number | undefined,
) {
  const supervisor = yield* ProcessSupervisor
  const sessions = yield* Sessions
  const { first, second } = yield* awaitSignals
  const { stack, env } = yield* supervisor.up(request)
  yield* serveOtherCommands

  /** A command that passes against a stack which has lost a process proves nothing. */
  const stackFailed = Effect.gen(function* () {
    const { exitCode, process: name } = yield* supervisor.awaitEnd({ stack })
    if (exitCode === 0) return yield* Effect.never
    yield* explain(yield* sessions.get({ id: `${stack}/${name}` }))
    return new Finished({ exitCode, message: `the run was ended by ${name}, with exit code ${exitCode}` })
  })
  const commandEnded = Effect.gen(function* () {
    const exitCode = yield* runCommand(argv, env)
    yield* Effect.forEach((yield* sessions.list()).filter(hadTrouble), explain)
    return new Finished({ exitCode })
  })
  const ending = yield* Effect.raceFirst(
    Effect.andThen(awaitReady(stack, undefined, timeout), Effect.raceFirst(commandEnded, stackFailed)),
    Effect.map(first, (signal) => new Finished({ exitCode: exitCodeOf(signal) })),
  ).pipe(Effect.catchTag("Finished", Effect.succeed))

  const hasSurvivors = yield* takeDown(stack, second)
  return yield* ending.exitCode === 0 && hasSurvivors ? new Finished({ exitCode: 1 }) : ending
}, Effect.scoped)
