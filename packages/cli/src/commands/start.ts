import { ProcessSupervisor, RestartPolicy, Sessions } from "@ptyard/core"
import { ifAbsent, startingIn } from "@ptyard/core/internal/sessions"
import { terminalSize } from "@ptyard/core/internal/terminal"
import { parseBytes, remarksOn } from "@ptyard/core/internal/text"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { ChosenWorkspace, withDaemon } from "../connection.ts"
import { usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { print, printJson, warn } from "../output.ts"
import { attachTo } from "./attach.ts"

export const start = Command.make(
  "start",
  {
    name: flags.maybe(
      flags.text("name", "NAME", "The session's name (default: from the command)").pipe(Flag.withAlias("n")),
    ),
    title: flags.maybe(flags.text("title", "TITLE", "A title to show beside the name")),
    cwd: flags.cwd,
    env: flags.env,
    size: flags.size,
    restart: flags.maybe(
      Flag.Literals("restart", RestartPolicy.literals).pipe(Flag.withDescription("Run it again when it ends")),
    ),
    ifAbsent: flags.toggle("if-absent", "Succeed with the running session of this name, if there is one"),
    noLog: flags.toggle("no-log", "Keep its output off the disk"),
    logLimit: flags.maybe(
      flags.parsed(
        flags.text("log-limit", "BYTES", "The cap on its log (default 16M)"),
        parseBytes,
        () => "a size such as 512K, 64M or 1G",
      ),
    ),
    attach: flags.toggle("attach", "Attach to the new session").pipe(Flag.withAlias("a")),
    detachKey: flags.detachKey,
    json: flags.json,
    argv: flags.argv(0, "The program and its arguments, after -- (default: your shell)"),
  },
  Effect.fnUntraced(function* ({
    argv: [command, ...args],
    restart,
    ifAbsent: mayExist,
    noLog,
    attach,
    detachKey,
    json,
    size,
    ...rest
  }) {
    if (attach && !(process.stdin.isTTY && process.stdout.isTTY)) return yield* usageError("--attach needs a terminal")
    if (mayExist && rest.name === undefined) return yield* usageError("--if-absent needs a name, from -n")
    const sizing = { size: size ?? (attach ? terminalSize() : undefined), autoSize: size === undefined }
    const given = { ...rest, ...sizing, command, args, log: !noLog }
    const chosen = yield* ChosenWorkspace
    const request = chosen ? startingIn(chosen, given) : given
    const sessions = yield* Sessions
    const making =
      restart === undefined || restart === "never"
        ? sessions.create(request)
        : (yield* ProcessSupervisor).start({ ...request, restart })
    const announcing = Effect.tap(making, (made) =>
      Effect.sync(() => remarksOn(made).forEach((remark) => warn(remark))),
    )
    const info = yield* mayExist ? ifAbsent(sessions, announcing) : announcing
    yield* json ? printJson(info) : print(info.id)
    if (attach) yield* attachTo({ id: info.id, detachKey })
  }, withDaemon),
).pipe(
  Command.withDescription("Start a session, and print its id"),
  Command.withExamples([{ command: "ptyard start -n api --restart on-failure -- npm run dev" }]),
)
