import { type DownRequest, ProcessSupervisor, type StackSpec } from "@ptyard/core"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { existsSync, realpathSync, statSync } from "node:fs"
import { dirname } from "node:path"
import { noHost, withDaemon } from "../connection.ts"
import { survivorsOf } from "../each-session.ts"
import { Finished, usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { evenIfUnread, printJson, warn } from "../output.ts"
import { fileFlag, readStack, stackFiles } from "../stack/file.ts"

const takeDown = (request: DownRequest) => ProcessSupervisor.use((supervisor) => supervisor.down(request))

const noteAndGoOn = ({ message }: Error) => Effect.sync(() => (warn(message), []))

const folderOf = (path: string) => realpathSync(statSync(path).isDirectory() ? path : dirname(path))

/** A stack that is not up is as it should be, and one of its name in another checkout is none of its business. */
const ifUp = ({ name, folder, sideBySide }: StackSpec, kill: boolean) =>
  takeDown({ stack: name, folder, kill }).pipe(
    Effect.catchTag("StackNotFound", noteAndGoOn),
    Effect.catchTag("StackConflict", (conflict) =>
      sideBySide ? noteAndGoOn(new Error(`no stack is up from ${folder}`)) : Effect.fail(conflict),
    ),
  )

/** A file that has been broken or deleted since `up` must not keep its stack up. */
const byFile = (files: ReadonlyArray<string>, kill: boolean) =>
  Effect.matchEffect(readStack(files), {
    onSuccess: ({ stack }) => ifUp(stack, kill),
    onFailure: Effect.fnUntraced(function* (unreadable) {
      const path = files[0] ?? (yield* (yield* stackFiles).enclosing)
      if (!existsSync(path)) return yield* unreadable
      return yield* Effect.catchTag(takeDown({ folder: folderOf(path), kill }), "StackNotFound", () =>
        Effect.fail(unreadable),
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
    if (stack === undefined) yield* noHost("down without a stack's name")
    const stopped = yield* stack === undefined ? byFile(file, kill) : takeDown({ stack, kill })
    if (json) yield* evenIfUnread(printJson(stopped))
    const survivors = stopped.flatMap(survivorsOf).map(({ message }) => message)
    if (survivors.length > 0) return yield* new Finished({ exitCode: 1, message: survivors.join("\n") })
  }, withDaemon),
).pipe(
  Command.withDescription("Stop a stack, dependents first; its output stays readable"),
  Command.withExamples([{ command: "ptyard down -f Procfile.dev" }]),
)
