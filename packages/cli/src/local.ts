// In a file of its own, so that a client of the daemon never loads the native addon.
import { ProcessSupervisor } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import * as Layer from "effect/Layer"

export const localLayer = Layer.provide(ProcessSupervisor.layer, LocalSessions.layer)
