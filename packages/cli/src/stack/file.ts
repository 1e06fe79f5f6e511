import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { warn } from "../output.ts"

export const fileFlag = flags.maybe(
  flags.text("file", "FILE", "The stack file (default: the one in this folder)").pipe(Flag.withAlias("f")),
)

/** Reads the stack file that was named, or else this folder's. The readers are large, so they are loaded late. */
export const readStack = (file: string | undefined) =>
  Effect.promise(() => import("@ptyard/core/stack")).pipe(
    Effect.flatMap(({ StackFile }) => StackFile.load(file ?? ".")),
    Effect.mapError(({ message }) => usageError(message)),
  )

/** The same, with the warnings shown. */
export const loadStack = (file: string | undefined) =>
  Effect.tap(readStack(file), ({ warnings }) => Effect.sync(() => warnings.forEach((each) => warn(`warning: ${each}`))))
