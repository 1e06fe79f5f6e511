// Logs as lines, and searching them. Shared with the dashboard and the command; not public.
export { describeGap, type LogLine, logLines } from "../client/log-lines.ts"
export { type LineWithOffset, linesWithOffsets } from "../client/lines-with-offsets.ts"
export { linesMatching } from "../wait/lines-matching.ts"
export { withPatterns } from "../wait/pattern-errors.ts"
export { makeLogCursor } from "../client/log-cursor.ts"
