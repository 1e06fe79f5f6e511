import * as Effect from "effect/Effect"
import type { JsonSchema } from "effect/JsonSchema"
import * as Schema from "effect/Schema"
import { existsSync } from "node:fs"
import { resolve } from "node:path"
import type { Profile } from "../agent/profile.ts"
import { profiles as builtIn } from "../agent/profiles.ts"
import { allNotifications, type Notify } from "../client/notifier.ts"
import { ScrollbackRows } from "../domain/basics.ts"
import { defaultKeep, type Keep } from "../domain/keep.ts"
import { decodeYaml, Flag, jsonSchemaOf, key, numeric, Text } from "../stack/decode.ts"
import { bytesOf } from "../stack/ptyard-schema.ts"
import { openSource, refuse } from "../stack/source.ts"
import { parseYaml } from "../stack/yaml.ts"
import { scrollbackRows } from "../terminal/emulator/grid.ts"
import { Agents, missingPartOf, profilesOf } from "./agents.ts"
import { clashesIn, Keys, Theme } from "./dashboard.ts"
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
  /** How many rows a session keeps above its screen. */
  readonly scrollback: number
  /** How long ended sessions are kept, and how many bytes they may take in all. */
  readonly keep: Keep
  /** The dashboard's keys and colours. */
  readonly keys: Keys
  readonly theme: Theme
  /** How the dashboard and `attach` tell that another session needs you. */
  readonly notify: Notify
  /** A shell command that the daemon runs when a session comes to need you. */
  readonly onAttention: string | undefined
}

const Days = Schema.Finite.check(Schema.isGreaterThan(0, { message: "give a number of days above 0" }))

const Bytes = bytesOf(Schema.Int)

const File = Schema.Struct({
  agents: key(Schema.NullOr(Agents), "How to read coding agents, by name. A built-in name changes that profile."),
  shellIntegration: key(Flag, "Start bash, zsh and fish so that they mark their prompts and commands. Default: true."),
  sharedServers: key(
    Schema.NullOr(
      Schema.Array(
        Schema.String.check(Schema.isPattern(/^[^/]+$/, { message: "give a program's name, without its folder" })),
      ),
    ),
    "Programs that outlive the session that started them once they have detached, as tmux's server does.",
  ),
  scrollback: key(numeric(ScrollbackRows), "How many rows a new session keeps above its screen. Default: 1000."),
  keep: key(
    Schema.NullOr(
      Schema.Struct({
        days: key(numeric(Days), "Delete a session and its log this many days after it ended. Default: 30."),
        size: key(Bytes, "Delete the oldest when all of them take more than this. Default: 2GiB."),
      }),
    ),
    "How long the daemon keeps sessions that have ended.",
  ),
  keys: key(Schema.NullOr(Keys), "The keys of the dashboard, and the one that detaches."),
  theme: key(Schema.NullOr(Theme), "The colours of the dashboard."),
  notify: key(
    Schema.Union([
      Flag,
      Schema.Struct({
        desktop: key(Flag, "A desktop notification, through the terminal."),
        bell: key(Flag, "The terminal's bell."),
        title: key(Flag, "A count in the window's title."),
      }),
    ]),
    "How the dashboard and attach tell that another session needs you. Default: in every way.",
  ),
  onAttention: key(Text, "A shell command that the daemon runs when a session comes to need you."),
})

export const jsonSchema = (): JsonSchema => jsonSchemaOf(File, "ptyard's settings")

const defaults: Loaded = {
  profiles: builtIn,
  shellIntegration: true,
  sharedServers: [],
  scrollback: scrollbackRows,
  keep: defaultKeep,
  keys: {},
  theme: {},
  notify: allNotifications,
  onAttention: undefined,
}

const read = Effect.fnUntraced(function* (path: string, checksKeys: boolean) {
  const source = yield* openSource(path, {})
  if (source.text.trim() === "") return defaults
  const yaml = yield* parseYaml(source)
  const given = yield* decodeYaml(source, yaml, File, { otherKeys: "error" })
  const agents = given.agents ?? {}
  const problems = Object.entries(agents).flatMap(([name, entry]) => {
    const missing = missingPartOf(name, entry)
    return missing ? [{ line: yaml.lineOf(["agents", name]), message: `agents.${name}: ${missing}` }] : []
  })
  for (const { path: at, message } of checksKeys ? clashesIn(given.keys ?? {}) : [])
    problems.push({ line: yaml.lineOf(at), message: `${at.join(".")}: ${message}` })
  const { notify = true } = given
  if (problems.length > 0) return yield* refuse(path, problems)
  return {
    profiles: profilesOf(agents),
    shellIntegration: given.shellIntegration ?? defaults.shellIntegration,
    sharedServers: given.sharedServers ?? [],
    scrollback: given.scrollback ?? defaults.scrollback,
    keep: { ...defaultKeep, ...given.keep },
    keys: given.keys ?? {},
    theme: given.theme ?? {},
    notify:
      typeof notify === "boolean"
        ? { desktop: notify, bell: notify, title: notify }
        : { ...allNotifications, ...notify },
    onAttention: given.onAttention,
  }
})

const readIfThere = (path: string, checksKeys: boolean) =>
  Effect.suspend(() => (existsSync(path) ? read(resolve(path), checksKeys) : Effect.succeed(defaults))).pipe(
    Effect.mapError(({ file, message }) => new SettingsError({ file, message })),
  )

/** Reads and checks the user's settings, or another such file. Where there is no file, it gives the defaults. */
export const load = (path: string = defaultPath()): Effect.Effect<Loaded, SettingsError> => readIfThere(path, true)

/** The daemon uses no keys, so a key with two actions must not cost it the other settings, such as `sharedServers`. */
export const loadForDaemon = (path: string): Effect.Effect<Loaded, SettingsError> => readIfThere(path, false)
