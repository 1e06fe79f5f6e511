// Generators of terminal output, for the property tests of src/terminal.
import fc from "fast-check"

const words = (list) => fc.constantFrom(...list.split(" "))
const small = fc.integer({ min: 0, max: 12 })
const csi = (body) => body.map((text) => `\x1b[${text}`)

export const text = fc.oneof(
  words("a bc lqk# hello 0123456789 é 中 中文字 ✅ 😀 👩‍💻 👍🏽 e\u0301 \u0301 \u200d ─│"),
  fc.constantFrom(" ", "a b  "),
)

export const sgr = csi(
  words(
    "m 0m 1m 2m 3m 4m 5m 7m 8m 9m 21m 22m 24m 27m 53m 31m 92m 44m 103m 39m 49m 0;1;35m 38;5;200m 48;5;3m " +
      "38;2;1;2;3m 48:2::9:8:7m 4:3m 4:0m 58;5;9m 59m",
  ),
)

export const queries = [
  ...["c", "0c", ">c", "=c", "5n", "6n", "?6n", "?996n", "?2004$p", "4$p", ">q", "?u", "?4m", "14t", "18t"].map(
    (body) => `\x1b[${body}`,
  ),
  "\x1bZ",
  "\x1b]10;?\x07",
  "\x1b]11;?\x1b\\",
  "\x1b]4;1;?\x07",
  "\x1bP$qm\x1b\\",
  "\x1bP+q544e\x1b\\",
]

const modes = words("1 6 7 9 12 25 45 47 66 1000 1002 1003 1004 1006 1016 1047 1048 1049 1049 2004 2026")

/** One piece of output, of every kind that a snapshot has to account for. */
export const piece = fc.oneof(
  { weight: 10, arbitrary: text },
  { weight: 5, arbitrary: fc.constantFrom("\r\n", "\r\n", "\n", "\r", "\b", "\t", "\x07", "\x0e", "\x0f", "\x18") },
  { weight: 4, arbitrary: sgr },
  { weight: 4, arbitrary: csi(fc.tuple(small, words("A B C D E G d @ P X L M S T b I Z")).map((all) => all.join(""))) },
  { weight: 3, arbitrary: csi(fc.tuple(small, small, words("H H r")).map(([a, b, final]) => `${a};${b}${final}`)) },
  { weight: 2, arbitrary: csi(words('J 1J 2J 3J K 1K 2K ?K ?2J 1"q 0"q g 3g s u 4h 4l 20h 20l !p')) },
  { weight: 3, arbitrary: csi(fc.tuple(modes, words("h l")).map(([mode, final]) => `?${mode}${final}`)) },
  { weight: 2, arbitrary: words("7 8 7 8 D E M H = > (0 (B )0 (A *0 n #8 c").map((body) => `\x1b${body}`) },
  { weight: 1, arbitrary: csi(fc.constantFrom(">1u", ">11u", "<u", "=5u", ">4;2m", ">4m", "22t", "23t", "5 q", " q")) },
  {
    weight: 1,
    arbitrary: words("2;título 0; 11;#102030 111 4;1;rgb:1/2/3 8;;x 8;; 8;id=1;y").map((body) => `\x1b]${body}\x07`),
  },
  { weight: 1, arbitrary: fc.constantFrom(...queries) },
  { weight: 1, arbitrary: fc.constantFrom("\x1b", "\x1b[", "\x1b[3", "\x1b]0;", "\x1bP", "\x1b\\", "\x9b") },
)

export const output = fc.array(piece, { maxLength: 60, size: "max" }).map((pieces) => Buffer.from(pieces.join("")))

/** Bytes that are mostly fragments of sequences and characters. */
export const noise = fc
  .array(fc.oneof(fc.constantFrom(...Buffer.from("\x1b\x1b\x1b[[]P_\\;?$6ncq0m\x07\r\n\x18é中\x9b")), fc.nat(255)), {
    maxLength: 200,
    size: "max",
  })
  .map((bytes) => Buffer.from(bytes))

export const size = fc.record({ cols: fc.integer({ min: 2, max: 14 }), rows: fc.integer({ min: 2, max: 6 }) })

/** Chunk lengths, for `split`. */
export const lengths = (max = 12) => fc.array(fc.integer({ min: 1, max }), { minLength: 1, maxLength: 8 })

/** The data in chunks of these lengths, over and over. */
export const split = (data, sizes) => {
  const chunks = []
  for (let at = 0; at < data.length;) {
    const end = at + sizes[chunks.length % sizes.length]
    chunks.push(data.subarray(at, end))
    at = end
  }
  return chunks
}
