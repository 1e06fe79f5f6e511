import type { StackSource, StackSpec } from "@ptyard/core"
import { remarksOn } from "@ptyard/core/internal/text"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { existsSync, realpathSync, statSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import { refuseHostFlag, withDaemon } from "../connection.ts"
import { survivorsOf } from "../each-session.ts"
import { Finished, usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { ignoringClosedPipe, printJson, warn } from "../output.ts"
import { fileFlag, readStack, stackFiles, stackFolder } from "../stack/file.ts"
import { takeNamedStackDown, takeStackDown } from "../stack/take-down.ts"

const warnAndContinue = ({ message }: Error) =>
  Effect.sync(() => {
    warn(message)
    return []
  })

const sourceAt = (path: string): StackSource =>
  statSync(path).isDirectory()
    ? { folder: realpathSync(path), files: [] }
    : { folder: realpathSync(dirname(path)), files: [resolve(path)] }

/**
 * Takes a stack down if it is up. A stack that is not up is no error, and a stack of the same name from another
 * checkout is left alone.
 */
const downIfUp = ({ name, folder, sideBySide }: StackSpec, source: StackSource, kill: boolean) =>
  takeStackDown({ stack: name, folder, source, kill }).pipe(
    Effect.catchTag("StackNotFound", warnAndContinue),
    Effect.catchTag("StackConflict", (conflict) =>
      sideBySide ? warnAndContinue(new Error(`no stack is up from ${folder}`)) : Effect.fail(conflict),
    ),
  )

/**
 * Takes down the stack of these files. A file that has been broken or deleted since `up` must not keep its stack up.
 */
const downByFile = (files: ReadonlyArray<string>, kill: boolean) =>
  Effect.matchEffect(readStack(files), {
    onSuccess: ({ stack, source }) => downIfUp(stack, source, kill),
    onFailure: Effect.fnUntraced(function* (unreadable) {
      const path = files[0] ?? (yield* stackFolder)
      if (!existsSync(path)) return yield* unreadable
      const source = sourceAt(path)
      const { folder } = source
      const hasFile =
        source.files.length > 0 ||
        (yield* (yield* stackFiles).find(folder)) !== undefined ||
        existsSync(join(folder, "package.json"))
      return yield* takeStackDown({ folder, source, kill }).pipe(
        // A folder without a stack of its own means the one stack that is up from it, by whichever file.
        Effect.catchTag("StackNotFound", (error) => (hasFile ? Effect.fail(error) : takeStackDown({ folder, kill }))),
        Effect.catchTag("StackNotFound", () => Effect.fail(unreadable)),
      )
    }),
  })

export const down = Command.make(
  "down",
  {
    file: fileFlag,
    kill: flags.toggle("kill", "Send SIGKILL to all at once"),
    json: flags.json,
    stack: Argument.String("stack").pipe(
      Argument.withDescription("A stack's name, instead of its file"),
      Argument.optional,
      Argument.map(Option.getOrUndefined),
    ),
  },
  Effect.fnUntraced(function* ({ file, kill, json, stack }) {
    if (stack !== undefined && file.length > 0) return yield* usageError("give a stack's name or -f, not both")
    if (stack === undefined) yield* refuseHostFlag("down without a stack's name")
    const stopped = yield* stack === undefined ? downByFile(file, kill) : takeNamedStackDown(stack, kill)
    for (const remark of stopped.flatMap(remarksOn)) warn(remark)
    if (json) yield* ignoringClosedPipe(printJson(stopped))
    const survivors = stopped.flatMap(survivorsOf).map(({ message }) => message)
    if (survivors.length > 0) return yield* new Finished({ exitCode: 1, message: survivors.join("\n") })
  }, withDaemon),
).pipe(
  Command.withDescription("Stop a stack, dependents first; its output stays readable"),
  Command.withExamples([{ command: "ptyard down -f Procfile.dev" }]),
)
