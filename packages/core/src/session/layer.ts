import type * as Layer from "effect/Layer"
import type { Sessions } from "../domain/sessions.ts"
import { directHost, layerOn } from "./real-layer.ts"

/** Sessions that this process owns. They write nothing to disk, and all end when the layer closes. */
export const layer: Layer.Layer<Sessions> = layerOn(directHost)

export { ShellIntegration } from "../shell/scripts.ts"
export { SharedServers } from "./references.ts"
