import type { Env, Inheritance } from "./basics.ts"
import { CannotSpawn } from "./errors.ts"

/** A program with nothing left to default. */
export interface Launch {
  readonly command: string
  readonly args: ReadonlyArray<string>
  readonly cwd: string
  readonly env: Env
  /** The variables of `env` that were set for this program, and not inherited. A record of version 1 does not say. */
  readonly ownEnv?: Env | undefined
  /** `env` is empty, because it left the disk when the session ended, and the daemon has been replaced since. */
  readonly isEnvGone?: boolean | undefined
  readonly inherit?: Inheritance | undefined
}

/** The error for a restart whose earlier program could not be ended. */
export const survivorsInTheWay = (command: string, survivors: ReadonlyArray<string>): CannotSpawn =>
  new CannotSpawn({
    command,
    reason: "no-resources",
    message: `cannot run "${command}": ${survivors.join(", ")} outlived SIGKILL`,
  })
