import * as Layer from "effect/Layer"
import type { Sessions } from "../domain/sessions.ts"
import { directHost } from "../pty/direct-host.ts"
import { sessionsLayer } from "./service.ts"

/** Sessions that this process owns. They write nothing to disk, and all end when the layer closes. */
export const layer: Layer.Layer<Sessions> = Layer.provide(sessionsLayer(), directHost)

export { ShellIntegration } from "../shell/scripts.ts"
export { SharedServers } from "./references.ts"
