// Tells the echo of input from a program's own output, so that a wait does not match what was just typed.
//
// This is guessing: a terminal does not say which bytes are echo. Add no more rules here: a case that the rules miss
// belongs in the limits of docs/reference/waits.md, and a shell's marks are the exact way. Only this file may be imported from
// outside the folder, which scripts/check-imports.js enforces.
export type { EchoSpan } from "./classify.ts"
export { EchoFinder, mergeSpans } from "./finder.ts"
export { makeInputRecord, type InputRecord, rememberInput } from "./input-record.ts"
