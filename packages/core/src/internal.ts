// Helpers that the dashboard and the command share with core. They are not public, and change without notice.
export { defaultSize, maxDimension } from "./domain/basics.ts"
export { didYouMean } from "./text/nearest.ts"
export { printable } from "./text/printable.ts"
export { formatDuration, notADuration, parseDuration, parseSize } from "./text/units.ts"
export { type AttachOptions, type AttachResult, attachTerminal, terminalSize } from "./client/attach-terminal.ts"
export { describeGap, type LogLine, logLines } from "./client/log-lines.ts"
export { makeTypist } from "./client/typist.ts"
export { type DetachKey, makeDetachScanner, parseDetachKey } from "./terminal/detach-key.ts"
