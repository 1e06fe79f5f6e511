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
  /** Whether bash, zsh and fish are started so that they mark their prompts and commands. */
  readonly shellIntegration: boolean
  /** The programs that a stop spares when they have detached themselves, beside the well-known ones. */
  readonly sharedServers: ReadonlyArray<string>
}

const File = Schema.Struct({
  agents: key(Schema.NullOr(Agents), "How to read coding agents, by name. A built-in name mends that profile."),
  shellIntegration: key(
    Schema.Boolean,
    "Start bash, zsh and fish so that they mark their prompts and commands. Default: true.",
  ),
  sharedServers: key(
    Schema.NullOr(
      Schema.Array(
        Schema.String.check(Schema.isPattern(/^[^/]+$/, { message: "give a program's name, without its folder" })),
      ),
    ),
    "Programs that outlive the session that started them once they have detached, as tmux's server does.",
  ),
})

export const jsonSchema = (): JsonSchema => jsonSchemaOf(File, "ptyard's settings")

const defaults: Loaded = { profiles: builtIn, shellIntegration: true, sharedServers: [] }

const read = Effect.fnUntraced(function* (path: string) {
  const source = yield* openSource(path, {})
  if (source.text.trim() === "") return defaults
  const yaml = yield* parseYaml(source)
  const given = yield* decodeYaml(source, yaml, File, { otherKeys: "error" })
  const agents = given.agents ?? {}
  const problems = Object.entries(agents).flatMap(([name, entry]) => {
    const lack = lackOf(name, entry)
    return lack ? [{ line: yaml.lineOf(["agents", name]), message: `agents.${name}: ${lack}` }] : []
  })
  if (problems.length > 0) return yield* refuse(path, problems)
  return {
    profiles: profilesOf(agents),
    shellIntegration: given.shellIntegration ?? defaults.shellIntegration,
    sharedServers: given.sharedServers ?? [],
  }
})

/** Reads and checks the user's settings, or another such file. Where there is no file, it gives the defaults. */
export const load = (path: string = defaultPath()): Effect.Effect<Loaded, SettingsError> =>
  Effect.suspend(() => (existsSync(path) ? read(resolve(path)) : Effect.succeed(defaults))).pipe(
    Effect.mapError(({ file, message }) => new SettingsError({ file, message })),
  )
