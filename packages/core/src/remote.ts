/** `Sessions` and `ProcessSupervisor` in a daemon, on this machine or another. It never loads the native addon. */
export * as RemoteSessions from "./federation/layers.ts"
