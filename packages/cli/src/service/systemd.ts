import { unitPath } from "@ptyard/core/internal/daemon"
import * as Effect from "effect/Effect"
import { type Definition, stopSeconds } from "./definition.ts"
import { ownershipComment } from "./file.ts"
import { failure, type Manager, runTool } from "./manager.ts"

/** One word of a unit. `%` starts a specifier even inside quotes. */
const quoted = (word: string): string => `"${word.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`

/** `$` starts a variable in an argument, but not in the program's path or in `Environment=`. */
const argument = (word: string): string => quoted(word.replaceAll("$", () => "$$"))

const unitText = ({ node, launcher, env }: Definition): string => `# ${ownershipComment}
[Unit]
Description=ptyard terminal sessions

[Service]
ExecStart=${quoted(node)} ${argument(launcher)} daemon run
ExecReload=${quoted(node)} ${argument(launcher)} daemon restart
${Object.entries(env)
  .map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`)
  .join("\n")}
Restart=on-failure
RestartSec=1
# The main process stops the sessions in order. With "mixed", its crash would have them all killed.
KillMode=process
TimeoutStopSec=${stopSeconds}
# Every session is in this unit. One that runs out of memory must not stop the others.
OOMPolicy=continue
TasksMax=infinity

[Install]
WantedBy=default.target
`

const systemctl = (...args: ReadonlyArray<string>) => runTool("systemctl", "--user", ...args)

const checkReachable = systemctl("show", "--property=Version").pipe(
  Effect.mapError(({ message }) => failure(`cannot reach your systemd user manager: ${message}`)),
  Effect.asVoid,
)

/** Whether the user's manager outlives their last logout. If logind cannot say, the user had better be warned. */
const lingers = runTool("loginctl", "show-user", String(process.getuid?.()), "--property=Linger").pipe(
  Effect.map((answer) => answer.trim() === "Linger=yes"),
  Effect.orElseSucceed(() => false),
)

/** The user's systemd. */
export const systemd = (definition: Definition): Manager => {
  const unit = `${definition.name}.service`
  const path = unitPath(definition.name)
  const isRunning = systemctl("show", unit, "--property=ActiveState").pipe(
    Effect.map((answer) => !["ActiveState=inactive", "ActiveState=failed"].includes(answer.trim())),
  )
  return {
    path,
    render: /["'\\]/.test(definition.node)
      ? Effect.fail(failure(`systemd runs no program with a quote or a backslash in its path: ${definition.node}`))
      : Effect.succeed(unitText(definition)),
    checkReachable,
    enable: Effect.gen(function* () {
      // The unit is enabled by its path, which links the file in if the manager's XDG_CONFIG_HOME is not the shell's.
      // Enabling also reloads the manager.
      yield* systemctl("enable", path)
      const now = (yield* isRunning)
        ? "The service is running and was not restarted, so changes apply at its next start."
        : `Nothing was started or stopped. To start it now: systemctl --user start ${unit}`
      return (yield* lingers)
        ? [now, "Lingering is on, so it starts at boot and goes on when you log out."]
        : [now, "Once it runs, your last logout stops every session. To keep them running: loginctl enable-linger"]
    }),
    disable: Effect.fnUntraced(function* (remove) {
      yield* checkReachable
      const running = yield* isRunning
      yield* systemctl("disable", "--no-reload", unit)
      yield* remove
      // No reload while the service runs: without its file, the unit would get the default KillMode and OOMPolicy.
      if (running) return ["The service and its sessions go on until `ptyard daemon stop`, or until systemd stops it."]
      yield* systemctl("daemon-reload")
      return ["No session was stopped."]
    }),
  }
}
