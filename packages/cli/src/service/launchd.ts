import { shellWord } from "@ptyard/core/internal/text"
import * as Effect from "effect/Effect"
import { homedir } from "node:os"
import { join } from "node:path"
import { type Definition, stopSeconds } from "./definition.ts"
import { ownershipComment } from "./file.ts"
import { failure, type Manager, runTool } from "./manager.ts"

const string = (text: string): string =>
  `<string>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")}</string>`

// Without `Interactive`, launchd throttles the CPU and the disk of the agent, and so of every session.
const plistText = (label: string, log: string, { node, launcher, env }: Definition): string =>
  `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- ${ownershipComment} -->
<plist version="1.0">
<dict>
  <key>Label</key>${string(label)}
  <key>ProgramArguments</key>
  <array>
${[node, launcher, "daemon", "run"].map((word) => `    ${string(word)}`).join("\n")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries(env)
  .map(([name, value]) => `    <key>${name}</key>${string(value)}`)
  .join("\n")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ExitTimeOut</key><integer>${stopSeconds}</integer>
  <key>ProcessType</key><string>Interactive</string>
  <key>StandardErrorPath</key>${string(log)}
</dict>
</plist>
`

/** The launchd of the user's desktop login, which loads every file in `LaunchAgents`. */
export const launchd = (definition: Definition): Manager => {
  const label = `local.${definition.name}`
  const path = join(homedir(), "Library/LaunchAgents", `${label}.plist`)
  const domain = `gui/${process.getuid?.()}`
  const isLoaded = Effect.isSuccess(runTool("launchctl", "print", `${domain}/${label}`))
  return {
    path,
    render: Effect.succeed(plistText(label, join(homedir(), "Library/Logs", `${label}.log`), definition)),
    checkReachable: runTool("launchctl", "print", domain).pipe(
      Effect.mapError(({ message }) =>
        failure(`cannot reach launchd, which needs you logged in at the desktop: ${message}`),
      ),
      Effect.asVoid,
    ),
    enable: Effect.gen(function* () {
      // `enable` lifts an earlier `launchctl disable`, which outlasts the file.
      yield* runTool("launchctl", "enable", `${domain}/${label}`)
      return [
        (yield* isLoaded)
          ? "The agent is loaded and was not restarted, so changes apply at your next login."
          : `Nothing was started or stopped. To start it now: launchctl bootstrap ${domain} ${shellWord(path)}`,
        "Once it runs, logging out of the desktop stops every session.",
      ]
    }),
    // No `bootout`, whose SIGTERM would end every session. launchd forgets the agent at logout.
    disable: Effect.fnUntraced(function* (remove) {
      yield* remove
      return (yield* isLoaded)
        ? ["Any sessions go on until `ptyard daemon stop`, or until you log out."]
        : ["No session was stopped."]
    }),
  }
}
