#!/usr/bin/env node
import * as NodeServices from "@effect/platform-node/NodeServices"
import { version } from "@ptyard/core/internal"
import * as CliConfig from "effect/cli/CliConfig"
import * as CliOutput from "effect/cli/CliOutput"
import * as Command from "effect/cli/Command"
import * as GlobalFlag from "effect/cli/GlobalFlag"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { ptyard } from "./commands/index.ts"
import { reportExit } from "./failure.ts"
import { flushOutput } from "./output.ts"
import { presenter } from "./presenter.ts"
import { untilSignalled } from "./signals.ts"

const environment = Layer.mergeAll(
  NodeServices.layer,
  CliOutput.layerPresenter(presenter),
  CliConfig.layer({ builtIns: [GlobalFlag.Help, GlobalFlag.Version, GlobalFlag.Completions] }),
)

const exitCode = await Command.runWith(ptyard, { version })(process.argv.slice(2)).pipe(
  Effect.provide(environment),
  untilSignalled,
  Effect.exit,
  Effect.map(reportExit),
  Effect.runPromise,
)
await flushOutput()
process.exit(exitCode)
