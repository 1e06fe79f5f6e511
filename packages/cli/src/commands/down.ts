import { type DownRequest, ProcessSupervisor } from "@ptyard/core"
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
import { printJson, warn } from "../output.ts"
import { fileFlag, readStack } from "../stack/file.ts"

const takeDown = (request: DownRequest) => ProcessSupervisor.use((supervisor) => supervisor.down(request))

/** A stack that is not up is as it should be. */
const ifUp = (request: DownRequest) =>
  Effect.catchTag(takeDown(request), "StackNotFound", ({ message }) =>
    Effect.as(
      Effect.sync(() => warn(message)),
      [],
    ),
  )

const folderOf = (path: string) => realpathSync(statSync(path).isDirectory() ? path : dirname(path))

/** A file that has been broken or deleted since `up` must not keep its stack up. */
const byFile = (file: string | undefined, kill: boolean) =>
  Effect.matchEffect(readStack(file), {
    onSuccess: ({ stack: { name, folder } }) => ifUp({ stack: name, folder, kill }),
    onFailure: (unreadable) =>
      file !== undefined && !existsSync(file)
        ? Effect.fail(unreadable)
        : takeDown({ folder: folderOf(file ?? "."), kill }).pipe(
            Effect.catchTag("StackNotFound", () => Effect.fail(unreadable)),
          ),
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
    if (stack !== undefined && file !== undefined) return yield* usageError("give a stack's name or -f, not both")
    if (stack === undefined) yield* noHost("down without a stack's name")
    const stopped = yield* stack === undefined ? byFile(file, kill) : takeDown({ stack, kill })
    if (json) yield* printJson(stopped)
    const survivors = stopped.flatMap(survivorsOf).map(({ message }) => message)
    if (survivors.length > 0) return yield* new Finished({ exitCode: 1, message: survivors.join("\n") })
  }, withDaemon),
).pipe(
  Command.withDescription("Stop a stack, dependents first; its output stays readable"),
  Command.withExamples([{ command: "ptyard down -f Procfile.dev" }]),
)
