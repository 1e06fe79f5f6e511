import { currentFolder } from "@ptyard/core/internal/system"
import * as Effect from "effect/Effect"
import { Finished } from "./finished.ts"

/** Fails if the current folder was deleted. For commands that cannot do without that folder. */
export const requireCurrentFolder = Effect.suspend(() =>
  currentFolder() === undefined
    ? Effect.fail(new Finished({ exitCode: 1, message: "the current folder was deleted; cd to another one first" }))
    : Effect.void,
)
