// Tells from the screen whether a program in raw mode shows or hides what is typed.

type Rows = ReadonlyArray<string>

const masks = /[*•●▪∙·]/gu

/**
 * What is typed of a secret to try the program: its first character, after any that would look like no echo or a mask.
 * A made-up character would give nothing away, but a prompt that knows no Backspace, such as `read -s -n 6`, would keep it.
 */
export const startOf = (secret: string): string =>
  new RegExp(`^(?:\\s|${masks.source})*.?`, "u").exec(secret)?.[0] ?? ""

const countIn = (rows: Rows, pattern: string | RegExp) => rows.join("").split(pattern).length

/** Whether the program has answered a key with a star or the like. */
export const showsMask = (before: Rows, after: Rows): boolean => countIn(after, masks) > countIn(before, masks)

/** Whether a row has the text where it first differs from what it was, as when the text has replaced a placeholder. */
const beginsChange = (old: string, row: string, text: string) => {
  if (row === old) return false
  let at = 0
  while (row[at] === old[at]) at++
  const isStartOfPlaceholder = at < old.length && row.slice(0, at).endsWith(text)
  return isStartOfPlaceholder || row.slice(at).trimStart().startsWith(text)
}

/** Whether the screen has come to show what was typed. Fields for codes turn it into capitals. */
export const showsTyped = (before: Rows, after: Rows, typed: string): boolean => {
  const text = typed.trim().toLowerCase()
  const lower = (rows: Rows) => rows.map((row) => row.toLowerCase())
  const [old, rows] = [lower(before), lower(after)]
  if (text === "") return false
  return countIn(rows, text) > countIn(old, text) || rows.some((row, y) => beginsChange(old[y] ?? "", row, text))
}
