// The parts of core that the browser page shares. They import nothing of Node's or Effect's.
export { afterEvent, makeNewsFinder } from "../client/notifier.ts"
export type { ClientControl, ServerControl } from "../http/acknowledged-viewer.ts"
export type { WatchMessage } from "../http/watch.ts"
export { xtermWidths } from "../terminal/width.ts"
export { literalPattern } from "../text/literal-pattern.ts"
