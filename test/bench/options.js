import { parseArgs } from "node:util"

export const { values: options, positionals } = parseArgs({
  options: { rounds: { type: "string", default: "5" }, against: { type: "string" } },
  allowPositionals: true,
})
