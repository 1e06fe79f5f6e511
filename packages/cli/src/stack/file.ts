import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { chosenFolder } from "../connection.ts"
import { usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { requireCurrentFolder } from "../folder.ts"
import { warn } from "../output.ts"

export const fileFlag = flags
  .text("file", "FILE", "The stack file (default: the one in or around this folder); process-compose takes several")
  .pipe(Flag.withAlias("f"), Flag.atLeast(0))

/** The readers of stack files. They are large, so they are loaded on first use. */
export const stackFiles = Effect.map(
  Effect.promise(() => import("@ptyard/core/stack")),
  ({ StackFile }) => StackFile,
)

/** The folder whose stack is meant when no file is named. */
export const stackFolder = Effect.gen(function* () {
  const chosen = yield* chosenFolder
  const { enclosing, enclosingAt } = yield* stackFiles
  return yield* chosen === undefined ? Effect.andThen(requireCurrentFolder, enclosing) : enclosingAt(chosen)
})

/** Reads the files that were named, or else the stack that encloses this folder. `names` may be a package's scripts. */
export const readStack = Effect.fnUntraced(
  function* ([file, ...overrides]: ReadonlyArray<string>, names: ReadonlyArray<string> = []) {
    if (file !== undefined && !file.startsWith("/")) yield* requireCurrentFolder
    const { load } = yield* stackFiles
    return yield* load(file ?? (yield* stackFolder), { overrides, scripts: names })
  },
  Effect.mapError(({ message = "" }) => usageError(message)),
)

/** `readStack`, with the warnings printed. */
export const loadStack = (...args: Parameters<typeof readStack>) =>
  Effect.tap(readStack(...args), ({ warnings }) =>
    Effect.sync(() => warnings.forEach((each) => warn(`warning: ${each}`))),
  )
