import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Sessions } from "../domain/sessions.ts"
import { localSessions } from "./local-sessions.ts"
import { makeRegistry } from "./registry.ts"

/** Sessions that this process owns. They write nothing to disk, and all end when the layer closes. */
export const layer: Layer.Layer<Sessions> = Layer.effect(Sessions, Effect.map(makeRegistry(), localSessions))
