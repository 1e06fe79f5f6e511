import { printable } from "@ptyard/core/internal/text"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { refuseHostFlag } from "../connection.ts"
import * as flags from "../flags.ts"
import { print, warn, write } from "../output.ts"
import { currentDefinition, type Definition, whyUnwritable } from "../service/definition.ts"
import { readOwnFile, removeFile, writeFile } from "../service/file.ts"
import { launchd } from "../service/launchd.ts"
import { failure } from "../service/manager.ts"
import { systemd } from "../service/systemd.ts"

const managerOf = (definition: Definition) => (process.platform === "darwin" ? launchd : systemd)(definition)

const otherMeans = "nothing was installed; have something else run `ptyard daemon run` at login"

const report = (lines: ReadonlyArray<string>) => print(lines.map(printable).join("\n"))

export const install = Command.make(
  "install",
  { print: flags.toggle("print", "Only print the unit or the agent; change nothing") },
  Effect.fnUntraced(function* (options) {
    yield* refuseHostFlag("daemon install")
    const definition = currentDefinition()
    const fault = whyUnwritable(definition)
    if (fault) return yield* failure(fault)
    const { path, render, checkReachable, enable } = managerOf(definition)
    const text = yield* render
    if (options.print) return yield* write(text)

    const previous = yield* readOwnFile(path)
    yield* Effect.mapError(checkReachable, ({ message }) => failure(`${message}\n${otherMeans}`))
    yield* writeFile(path, text)
    const undo = previous === undefined ? removeFile(path) : writeFile(path, previous)
    const notes = yield* Effect.onError(enable, () => Effect.ignore(undo))
    yield* report([`${previous === undefined ? "Wrote" : "Rewrote"} ${path}, and enabled it at login.`, ...notes])
  }),
).pipe(
  Command.withDescription("Run the daemon at login, as a systemd user unit or a launchd agent"),
  Command.withExamples([{ command: "ptyard daemon install" }, { command: "ptyard daemon install --print" }]),
)

export const uninstall = Command.make(
  "uninstall",
  {},
  Effect.fnUntraced(function* () {
    yield* refuseHostFlag("daemon uninstall")
    const { path, disable } = managerOf(currentDefinition())
    if ((yield* readOwnFile(path)) === undefined) return warn(`nothing is installed for this home: there is no ${path}`)
    const notes = yield* disable(removeFile(path))
    yield* report([`Removed ${path}, so the daemon no longer starts at login.`, ...notes])
  }),
).pipe(
  Command.withDescription("No longer run the daemon at login; running sessions go on"),
  Command.withExamples([{ command: "ptyard daemon uninstall" }]),
)
