// A command of `exec` reads its terminal, so data on our stdin cannot reach it, and is refused if it was meant to.
import { type ExecRequest, Sessions } from "@ptyard/core"
import * as Effect from "effect/Effect"
import { fstatSync, readSync, statSync } from "node:fs"
import { usageError } from "./finished.ts"

const refusal = (outcome: string) =>
  usageError(
    `exec cannot pass its stdin on, so the command ${outcome}; put the input in the command, as a here-document, or add </dev/null`,
  )

/** Set once a byte has been taken from stdin, so that the same command on another host is refused too. */
let hadInput = false

/** Whether stdin has data now. This takes a byte of that data. */
const hasInput = (): boolean => {
  try {
    // Opening `process.stdin` makes a pipe non-blocking, so an empty one fails with EAGAIN.
    hadInput ||= readSync(process.stdin.fd, Buffer.alloc(1)) > 0
  } catch {
    return false
  }
  return hadInput
}

/** Whether stdin is known to be this process's alone. One that the parent shares may feed a loop around `exec`. */
const isOwnStdin = (): boolean => {
  try {
    const [own, parents] = [fstatSync(0), statSync(`/proc/${process.ppid}/fd/0`)]
    return own.dev !== parents.dev || own.ino !== parents.ino
  } catch {
    return false
  }
}

const isReading = Effect.fnUntraced(function* ({ id, command }: ExecRequest) {
  const last = (yield* Effect.orElseSucceed((yield* Sessions).commands({ id }), () => [])).at(-1)
  return last?.isReading === true && command.replaceAll("\r\n", "\n").includes(last.command)
})

/** Runs `exec`, unless stdin has data for its command. A shared stdin is left alone until the command keeps reading. */
export const refusingStdin = Effect.fnUntraced(function* <A, E>(request: ExecRequest, exec: Effect.Effect<A, E>) {
  // A terminal and /dev/null are character devices.
  if (fstatSync(0).isCharacterDevice()) return yield* exec
  const isOwn = isOwnStdin()
  if (isOwn && hasInput()) return yield* refusal("was not run")
  const watch = Effect.gen(function* () {
    for (let secondsReading = 0; ;) {
      yield* Effect.sleep("1 second")
      if (!isOwn) secondsReading = (yield* isReading(request)) ? secondsReading + 1 : 0
      if ((isOwn || secondsReading >= 2) && hasInput()) return yield* refusal("was interrupted")
    }
  })
  return yield* Effect.raceFirst(exec, watch)
})
