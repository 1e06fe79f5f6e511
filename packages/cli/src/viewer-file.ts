import { defaultHome } from "@ptyard/core/internal/daemon"
import * as Effect from "effect/Effect"
import { hash } from "node:crypto"
import { join } from "node:path"
import { HostFlag } from "./connection.ts"

/** The file that stores the last attached session and the dashboard's panes. Each set of hosts has its own. */
export const viewerFile = Effect.map(HostFlag, (hosts) =>
  join(
    defaultHome(),
    hosts.length === 0 ? "viewer.json" : `viewer-${hash("sha1", hosts.toSorted().join("\n")).slice(0, 8)}.json`,
  ),
)
