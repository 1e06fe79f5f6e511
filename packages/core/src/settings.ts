import "./runtime/bundled-require.ts"

/** The user's settings file. */
export * as Settings from "./settings/index.ts"
export { SettingsError } from "./settings/file.ts"
