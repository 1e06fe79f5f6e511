import * as Layer from "effect/Layer"
import { Sessions } from "../domain/sessions.ts"
import { makeLocalSessions } from "./local-sessions.ts"

/** Sessions that this process owns. They write nothing to disk, and all end when the layer closes. */
export const layer: Layer.Layer<Sessions> = Layer.effect(Sessions, makeLocalSessions())
