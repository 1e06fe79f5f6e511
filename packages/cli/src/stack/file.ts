import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { warn } from "../output.ts"

export const fileFlag = flags.maybe(
  flags.text("file", "FILE", "The stack file (default: the one in this folder)").pipe(Flag.withAlias("f")),
)

/** The readers of stack files, which are large. */
export const stackModule = Effect.promise(() => import("@ptyard/core/stack"))

/** Reads the stack file that was named, or else this folder's. */
export const readStack = Effect.fnUntraced(function* (file: string | undefined) {
  const { StackFile } = yield* stackModule
  const path = file ?? (yield* StackFile.find("."))
  if (path === undefined) {
    return yield* usageError(
      `this folder has no stack file; write one, or name one with -f\nlooked for ${StackFile.names.join(", ")}`,
    )
  }
  return yield* Effect.mapError(StackFile.load(path), ({ message }) => usageError(message))
})

/** The same, with the warnings shown. */
export const loadStack = (file: string | undefined) =>
  Effect.tap(readStack(file), ({ warnings }) => Effect.sync(() => warnings.forEach((each) => warn(`warning: ${each}`))))
