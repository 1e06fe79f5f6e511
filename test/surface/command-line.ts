// The command's own parser, cut off from its handlers.
import * as NodeServices from "@effect/platform-node/NodeServices"
import { Effect, Layer } from "effect"
import { CliConfig, CliOutput, Command, GlobalFlag } from "effect/cli"
import { ptyard } from "../../packages/cli/src/commands/index.ts"

const parsed = Symbol("parsed")
const inert = Command.provideEffectDiscard(ptyard, Effect.fail(parsed))

/** Parses arguments and runs nothing. Gives the parser's complaints, and the help that it would show. */
export const parseArguments = async (args) => {
  let shown
  const environment = Layer.mergeAll(
    NodeServices.layer,
    CliOutput.layerPresenter({
      present: (event) =>
        Effect.sync(() => {
          shown = event
        }),
    }),
    CliConfig.layer({ builtIns: [GlobalFlag.Help, GlobalFlag.Version, GlobalFlag.Completions] }),
  )
  const errors = await Command.runWith(inert, { version: "0" })(args).pipe(
    Effect.match({ onSuccess: () => [], onFailure: (error) => (error === parsed ? [] : (error.errors ?? [error])) }),
    Effect.provide(environment),
    Effect.runPromise,
  )
  return { errors: errors.map(({ message }) => message), help: shown?.helpDoc }
}

/** The help of a command and of all below it. */
export const allHelp = async (path = []) => {
  const { help } = await parseArguments([...path, "--help"])
  const names = (help.subcommands ?? []).flatMap(({ commands }) => commands.map(({ name }) => name)).sort()
  const below = await Promise.all(names.map((name) => allHelp([...path, name])))
  return [{ path, help }, ...below.flat()]
}
