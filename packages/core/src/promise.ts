/// <reference lib="esnext.disposable" preserve="true" />
export * from "./domain/errors.ts"
export type { Abortable } from "./promise/bridge.ts"
export { connect, type ConnectOptions, type Daemon, launch, run } from "./promise/open.ts"
export { type Process, type ProcessOptions, startProcess } from "./promise/process.ts"
export type { Repl, Session } from "./promise/session.ts"
export { ProcessNotReady } from "./supervisor/process/not-ready.ts"
export { makeWorktree, type Worktree } from "./promise/worktree.ts"
export { WorktreeError } from "./worktree/error.ts"
