import * as NodeStdio from "@effect/platform-node/NodeStdio"
import { OnOlderDaemon } from "@ptyard/core/internal/daemon"
import { reapOrphans, speakForParent } from "@ptyard/core/internal/system"
import { version } from "@ptyard/core/internal/text"
import * as CliConfig from "effect/cli/CliConfig"
import * as CliOutput from "effect/cli/CliOutput"
import * as Command from "effect/cli/Command"
import * as GlobalFlag from "effect/cli/GlobalFlag"
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import * as Layer from "effect/Layer"
import type { Path } from "effect/Path"
import type { ChildProcessSpawner } from "effect/process/ChildProcessSpawner"
import type { Terminal } from "effect/Terminal"
import { ptyard } from "./commands/index.ts"
import { reportExit } from "./failure.ts"
import { withValuesAttached } from "./flags.ts"
import { flushOutput, warn } from "./output.ts"
import { presenter } from "./presenter.ts"
import { exit, untilSignalled } from "./signals.ts"

/**
 * effect/cli requires these services for its prompts and file flags. We use neither, and loading them would slow every
 * start.
 */
const unused = Layer.empty as Layer.Layer<FileSystem | Path | Terminal | ChildProcessSpawner>

speakForParent()
if (process.pid === 1) reapOrphans()

const args = withValuesAttached(process.argv.slice(2))

/** The version flag exists only when no command is given: `grep -v` must not print the version and succeed. */
const versionFlag = args.every((arg) => arg.startsWith("-")) ? [GlobalFlag.Version] : []

const warnedDaemons = new Set<string>()
const warnOfOlderDaemon = (daemon: string, daemonVersion: string) => {
  if (warnedDaemons.has(daemon)) return
  warnedDaemons.add(daemon)
  warn(
    `${daemon} is still ptyard ${daemonVersion}; "ptyard daemon restart" there makes it ${version}, and its sessions go on`,
  )
}

const environment = Layer.mergeAll(
  Layer.succeed(OnOlderDaemon, warnOfOlderDaemon),
  unused,
  NodeStdio.layer,
  CliOutput.layerPresenter(presenter),
  CliConfig.layer({ builtIns: [GlobalFlag.Help, ...versionFlag, GlobalFlag.Completions] }),
)

Command.runWith(ptyard, { version })(args).pipe(
  Effect.provide(environment),
  untilSignalled,
  Effect.exit,
  Effect.map(reportExit),
  Effect.tap(Effect.promise(flushOutput)),
  Effect.map(exit),
  Effect.runFork,
)
