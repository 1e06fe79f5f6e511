import type { Env, Inheritance } from "./basics.ts"
import { CannotSpawn } from "./errors.ts"

/** A program with nothing left to default. */
export interface Launch {
  readonly command: string
  readonly args: ReadonlyArray<string>
  readonly cwd: string
  readonly env: Env
  /** A record of 0.1.0 has none. */
  readonly inherit?: Inheritance | undefined
}

/** The error for a restart whose earlier program could not be ended. */
export const survivorsInTheWay = (command: string, survivors: ReadonlyArray<string>): CannotSpawn =>
  new CannotSpawn({
    command,
    reason: "no-resources",
    message: `cannot run "${command}": ${survivors.join(", ")} outlived SIGKILL`,
  })
