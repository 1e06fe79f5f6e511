// A worker runs one test file after another. While its last `stat` was of a socket or a pipe, Node's resolver follows no
// link, and the next file would get a second copy of vitest or Effect.
import { statSync } from "node:fs"

statSync(import.meta.filename)
