import * as Command from "effect/cli/Command"
import { HostFlag, noWorkspace, WorkspaceFlag } from "../connection.ts"
import { agent } from "./agent.ts"
import { ask } from "./ask.ts"
import { attach } from "./attach.ts"
import { capture } from "./capture.ts"
import { check } from "./check.ts"
import { commands } from "./commands.ts"
import { daemon } from "./daemon.ts"
import { dashboard } from "./dashboard.ts"
import { doctor } from "./doctor.ts"
import { down } from "./down.ts"
import { env } from "./env.ts"
import { evaluate } from "./eval.ts"
import { events } from "./events.ts"
import { exec } from "./exec.ts"
import { exportCast } from "./export.ts"
import { grep } from "./grep.ts"
import { init } from "./init.ts"
import { keys } from "./keys.ts"
import { kill } from "./kill.ts"
import { logs } from "./logs.ts"
import { ls } from "./ls.ts"
import { mcp } from "./mcp.ts"
import { play } from "./play.ts"
import { port } from "./port.ts"
import { rename } from "./rename.ts"
import { resize } from "./resize.ts"
import { restart } from "./restart.ts"
import { resume } from "./resume.ts"
import { rm } from "./rm.ts"
import { run } from "./run.ts"
import { screen } from "./screen.ts"
import { send } from "./send.ts"
import { serve } from "./serve.ts"
import { start } from "./start.ts"
import { stop } from "./stop.ts"
import { title } from "./title.ts"
import { up } from "./up.ts"
import { wait } from "./wait.ts"
import { why } from "./why.ts"
import { workspaces } from "./workspaces.ts"
import { worktree } from "./worktree.ts"

const groups = [
  {
    group: "Sessions",
    commands: [
      start,
      ls,
      workspaces,
      worktree,
      attach,
      resize,
      rename,
      title,
      stop,
      kill,
      restart,
      rm,
      Command.provideEffectDiscard(resume, noWorkspace),
    ],
  },
  { group: "Scripting", commands: [exec, evaluate, commands, send, keys, wait, screen, capture, events] },
  {
    group: "Stacks",
    commands: [up, down, run, port, env, Command.provideEffectDiscard(init, noWorkspace), check, why],
  },
  { group: "Agents", commands: [ask, agent, mcp] },
  { group: "Logs", commands: [logs, grep, exportCast, play] },
  { group: "Servers", commands: [serve, Command.provideEffectDiscard(daemon, noWorkspace), doctor] },
] as const

export type CommandName = (typeof groups)[number]["commands"][number]["name"]

export const ptyard = dashboard.pipe(
  Command.withSubcommands(groups),
  Command.withGlobalFlags([HostFlag, WorkspaceFlag]),
)
