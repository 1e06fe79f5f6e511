import { expect, it } from "vitest"
import { hasFalseStart } from "./false-start.ts"

const half = "The build fails because the second step cannot find its"

it.each([
  ["is glued to its broken half", `${half}${half} input.`, true],
  ["is below two broken halves", `${half}\n\n${half}\n\n${half} input.`, true],
  ["says a whole sentence twice", `${half} input.\n${half} input.\nThat is all.`, false],
  ["opens two sentences alike", `${half} input\n${half} output`, false],
  ["is many lines alike", `${`${half}\n`.repeat(30)}end`, false],
  ["is short", "Yes", false],
])("a reply that %s", (_, reply, expected) => expect(hasFalseStart(reply)).toBe(expected))
