export { answer, ask, type AskError, type AskOptions } from "./ask.ts"
export { type BlockRule, type Profile, profiles } from "./profiles.ts"
export { read, type Readable, type Reading, type ReadOptions, type State } from "./read.ts"
export type { Update } from "./turn.ts"
