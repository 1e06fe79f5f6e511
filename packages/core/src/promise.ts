/// <reference lib="esnext.disposable" preserve="true" />
export * from "./domain/errors.ts"
export type { Abortable } from "./promise/bridge.ts"
export { connect, type ConnectOptions, type Daemon, launch } from "./promise/open.ts"
export type { Session } from "./promise/session.ts"
