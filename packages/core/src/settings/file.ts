import * as Effect from "effect/Effect"
import type { JsonSchema } from "effect/JsonSchema"
import * as Schema from "effect/Schema"
import { existsSync } from "node:fs"
import { resolve } from "node:path"
import type { Profile } from "../agent/profile.ts"
import { profiles as builtIn } from "../agent/profiles.ts"
import { decodeYaml, jsonSchemaOf, key } from "../stack/decode.ts"
import { openSource, refuse } from "../stack/source.ts"
import { parseYaml } from "../stack/yaml.ts"
import { Agents, lackOf, profilesOf } from "./agents.ts"
import { defaultPath } from "./path.ts"

/** The settings file cannot be used. `message` has one line for each problem, as `file:line: cause`. */
export class SettingsError extends Schema.TaggedError<SettingsError>()("SettingsError", {
  file: Schema.String,
  message: Schema.String,
}) {}

/** The user's settings, with the defaults filled in. */
export interface Loaded {
  /** The user's profiles of coding agents, and the built-in ones. */
  readonly profiles: ReadonlyArray<Profile>
}

const File = Schema.Struct({
  agents: key(Schema.NullOr(Agents), "How to read coding agents, by name. A built-in name mends that profile."),
})

export const jsonSchema = (): JsonSchema => jsonSchemaOf(File, "ptyard's settings")

const defaults: Loaded = { profiles: builtIn }

const read = Effect.fnUntraced(function* (path: string) {
  const source = yield* openSource(path, {})
  if (source.text.trim() === "") return defaults
  const yaml = yield* parseYaml(source)
  const agents = (yield* decodeYaml(source, yaml, File, { otherKeys: "error" })).agents ?? {}
  const problems = Object.entries(agents).flatMap(([name, entry]) => {
    const lack = lackOf(name, entry)
    return lack ? [{ line: yaml.lineOf(["agents", name]), message: `agents.${name}: ${lack}` }] : []
  })
  return problems.length > 0 ? yield* refuse(path, problems) : { profiles: profilesOf(agents) }
})

/** Reads and checks the user's settings, or another such file. Where there is no file, it gives the defaults. */
export const load = (path: string = defaultPath()): Effect.Effect<Loaded, SettingsError> =>
  Effect.suspend(() => (existsSync(path) ? read(resolve(path)) : Effect.succeed(defaults))).pipe(
    Effect.mapError(({ file, message }) => new SettingsError({ file, message })),
  )
