import "./runtime/bundled-require.ts"

/** Stack files: ptyard.yaml, Procfile, mprocs.yaml, process-compose.yaml and package.json. */
export * as StackFile from "./stack/file.ts"
export { StackFileError } from "./stack/source.ts"
/** Git worktrees, each with its env files, its stack and its sessions. */
export * as Worktree from "./worktree/index.ts"
export { WorktreeError } from "./worktree/error.ts"
