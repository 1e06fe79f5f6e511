import * as Data from "effect/Data"

/** Ends the command with this exit code, and with `message` on stderr if there is one. */
export class Finished extends Data.TaggedError("Finished")<{ readonly exitCode: number; readonly message?: string }> {}

/** The command line makes no sense. */
export const usageError = (message: string): Finished => new Finished({ exitCode: 2, message })
