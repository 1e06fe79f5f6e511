import type { Config } from "effect/Config"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"

/**
 * Reads a setting from the program's `ConfigProvider`, or else from the environment. Effect's default provider is passed
 * over, since it has the environment as it was at its first use. A value of the wrong kind is a defect.
 */
export const readConfig = <A>(config: Config<A>): Effect.Effect<A> =>
  Effect.flatMap(ConfigProvider.ConfigProvider, (given) => {
    const environment = ConfigProvider.fromEnv()
    const isDefault = given === Context.get(Context.empty(), ConfigProvider.ConfigProvider)
    return Effect.orDie(config.parse(isDefault ? environment : ConfigProvider.orElse(given, environment)))
  })
