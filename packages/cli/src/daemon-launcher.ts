import { runWithCodeCache } from "./code-cache.ts"

/** The bundle's file name, which holds its hash. The build fills it in. */
declare const DAEMON_BUNDLE: string

// A daemon that finds another one running ends at once, having compiled little.
runWithCodeCache(DAEMON_BUNDLE, () => process.uptime() > 1)
