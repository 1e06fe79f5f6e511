// Text for the mock model. It does not repeat itself, which Gemini CLI would take for a loop.
const words =
  "the a small well-known terminal session holds reads and/or writes every byte of its screen while one up-to-date agent waits for input then draws long lines again without losing any".split(
    " ",
  )

let seed = 1
const next = (limit) => (seed = (seed * 48_271) % 0x7fffffff) % limit

export const sentence = (count) => Array.from({ length: count }, () => words[next(words.length)]).join(" ")

export const paragraphs = (count, length = 26) =>
  Array.from({ length: count }, (_, n) => `Paragraph ${n + 1} says ${sentence(length)}.`).join("\n\n")

/** One word of this many characters, from this alphabet. */
export const longWord = (length, alphabet = "abcdefghijklmnopqrstuvwxyz0123456789") =>
  Array.from({ length }, () => alphabet[next(alphabet.length)]).join("")
