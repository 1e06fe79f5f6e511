import { once } from "node:events"
import { text } from "node:stream/consumers"
import { spawnMasked } from "./masked.ts"

/** What one of the system's own tools prints. It fails if the tool cannot run, or does not end within ten seconds. */
export const outputOf = async (
  tool: "ps" | "lsof" | "stty" | "sysctl" | "systemctl",
  args: ReadonlyArray<string>,
  env: NodeJS.ProcessEnv = { LC_ALL: "C", PATH: `/bin:/usr/bin:/usr/sbin:${process.env.PATH ?? ""}` },
): Promise<string> => {
  const child = spawnMasked(tool, args, {
    cwd: "/",
    env,
    stdio: ["ignore", "pipe", "ignore"],
    timeout: 10_000,
    killSignal: "SIGKILL",
  })
  const [output, [, signal]] = await Promise.all([child.stdout ? text(child.stdout) : "", once(child, "close")])
  if (signal) throw new Error(`${tool} was ended by ${signal}`)
  return output
}
