/** `Sessions` in this process. This entry point loads the native PTY addon. */
export * as LocalSessions from "./session/layer.ts"
