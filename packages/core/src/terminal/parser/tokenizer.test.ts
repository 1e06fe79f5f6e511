import fc from "fast-check"
import { expect, test } from "vitest"
import { runs } from "../../../test/fuzz.ts"
import { lengths, noise, output, split } from "../../../test/terminal-output.ts"
import { bodyOf, decode, makeTokenizer, maxStringBytes, paramsOf } from "./tokenizer.ts"

const recorder = () => {
  const tokens = []
  const tokenizer = makeTokenizer({
    text(data, start, end, offset) {
      const before = tokens.at(-1)?.[0] === "text" ? tokens.pop()[1] : ""
      tokens.push(["text", before + decode(data, start, end), offset])
    },
    control: (code, offset) => tokens.push(["control", code, offset]),
    sequence: (sequence, offset) => tokens.push([sequence.kind, sequence.id || bodyOf(sequence), offset]),
  })
  return { tokens, tokenizer }
}

const tokensOf = (...chunks) => {
  const { tokens, tokenizer } = recorder()
  for (const chunk of chunks) tokenizer.push(Buffer.from(chunk))
  return tokens
}
const withoutOffsets = (tokens) => tokens.map((token) => token.slice(0, 2))

test("each token comes with the offset of its end", () => {
  expect(tokensOf("é\x1b[?25l\n\x1b(0\x1b]0;t\x07\x1bP$qm\x1b\\\x1b_G\x1b\\")).toEqual([
    ["text", "é", 2],
    ["csi", "?l", 8],
    ["control", 10, 9],
    ["esc", "(0", 12],
    ["osc", "0;t", 18],
    ["dcs", "$qm", 25],
    ["apc", "G", 30],
  ])
})

test("a control inside a sequence comes before it", () => {
  expect(tokensOf("\x1b[1\r;2H")).toEqual([
    ["control", 13, 4],
    ["csi", "H", 7],
  ])
})

test.each(["\x1b[1\x18", "\x1b]0;t\x1a", "\x1b[1?m", `\x1b[${"1;".repeat(200)}m`, "\x9b", "\x7f"])(
  "%j is dropped",
  (bad) => {
    expect(withoutOffsets(tokensOf(`a${bad}b`))).toEqual([["text", "ab"]])
  },
)

test("missing parameters are 0, and sub-parameters are skipped", () => {
  let params
  makeTokenizer({ sequence: (sequence) => (params = paramsOf(sequence)) }).push(Buffer.from("\x1b[;4:3;99999999999m"))
  expect(params).toEqual([0, 4, 0x7fffffff])
})

test("text is decoded as the standard says, whatever the bytes", () => {
  const bytes = fc.array(fc.oneof(fc.constant(0x61), fc.integer({ min: 0x80, max: 0xff })))
  fc.assert(
    fc.property(bytes, lengths(), (list, sizes) => {
      const data = Buffer.from([...list, 0x2e])
      expect(tokensOf(...split(data, sizes))[0][1]).toBe(data.toString().replace(/[\x80-\x9f]/g, ""))
    }),
    runs(500),
  )
})

test("tokens do not depend on how the stream is split", () => {
  fc.assert(
    fc.property(fc.oneof(output, noise), lengths(), (data, sizes) => {
      expect(tokensOf(...split(data, sizes))).toEqual(tokensOf(data))
    }),
    runs(1000),
  )
})

test("the pending bytes bring another tokenizer to the same state", () => {
  fc.assert(
    fc.property(noise, noise, (before, after) => {
      const { tokens, tokenizer } = recorder()
      tokenizer.push(before)
      const resumed = tokensOf(tokenizer.pending(), after)
      tokens.length = 0
      tokenizer.push(after)
      expect(withoutOffsets(resumed)).toEqual(withoutOffsets(tokens))
    }),
    runs(1000),
  )
})

test("a string that never ends pins a bounded amount, and is dropped when it does end", () => {
  const { tokens, tokenizer } = recorder()
  tokenizer.push(Buffer.from("\x1b]0;"))
  for (let n = 0; n < 100; n++) tokenizer.push(Buffer.alloc(65_536, "x"))
  expect(tokenizer.pending().length).toBe(maxStringBytes + 1)
  tokenizer.push(Buffer.from("\x07after"))
  expect(withoutOffsets(tokens)).toEqual([["text", "after"]])
})
