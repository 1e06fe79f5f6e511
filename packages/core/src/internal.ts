// Helpers that the dashboard and the command share with core. They are not public, and change without notice.
export { defaultSize, maxDimension } from "./domain/basics.ts"
export { didYouMean } from "./text/nearest.ts"
export { printable } from "./text/printable.ts"
export { formatDuration, notADuration, parseDuration, parseSize } from "./text/units.ts"
