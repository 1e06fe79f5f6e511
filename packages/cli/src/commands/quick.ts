// The commands that scripts call in loops. In their bundle this file stands for index.ts, so that no others are loaded.
import * as Command from "effect/cli/Command"
import { HostFlag, WorkspaceFlag } from "../connection.ts"
import { commands } from "./commands.ts"
import { env } from "./env.ts"
import { evaluate } from "./eval.ts"
import { events } from "./events.ts"
import { exec } from "./exec.ts"
import { grep } from "./grep.ts"
import { keys } from "./keys.ts"
import { kill } from "./kill.ts"
import { logs } from "./logs.ts"
import { ls } from "./ls.ts"
import { port } from "./port.ts"
import { rename } from "./rename.ts"
import { resize } from "./resize.ts"
import { restart } from "./restart.ts"
import { rm } from "./rm.ts"
import { screen } from "./screen.ts"
import { send } from "./send.ts"
import { start } from "./start.ts"
import { stop } from "./stop.ts"
import { title } from "./title.ts"
import { wait } from "./wait.ts"
import { why } from "./why.ts"
import { workspaces } from "./workspaces.ts"

const subcommands = [
  commands,
  env,
  evaluate,
  events,
  exec,
  grep,
  keys,
  kill,
  logs,
  ls,
  port,
  rename,
  resize,
  restart,
  rm,
  screen,
  send,
  start,
  stop,
  title,
  wait,
  why,
  workspaces,
] as const

export type QuickCommandName = (typeof subcommands)[number]["name"]

export const ptyard = Command.make("ptyard").pipe(
  Command.withSubcommands(subcommands),
  Command.withGlobalFlags([HostFlag, WorkspaceFlag]),
)
