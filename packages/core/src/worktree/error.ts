import * as Schema from "effect/Schema"

/**
 * A worktree could not be added or removed. The `reason` is `refused` for a request that cannot be met, `git` if git
 * failed, `setup` if a step after the checkout did, `unsaved` if work would be lost, and `running` if something in the
 * worktree could not be ended.
 */
export class WorktreeError extends Schema.TaggedError<WorktreeError>()("WorktreeError", {
  reason: Schema.Literals(["refused", "git", "setup", "unsaved", "running"]),
  message: Schema.String,
  /** For `setup`: the error of the step that failed. */
  cause: Schema.optional(Schema.Defect()),
}) {}

/** The error for a request that cannot be met. */
export const refused = (message: string): WorktreeError => new WorktreeError({ reason: "refused", message })
