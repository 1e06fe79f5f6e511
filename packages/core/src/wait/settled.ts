/** What the settled rule leaves out, beside what it always does. */
export interface Ignored {
  /** Global patterns, each applied to one row at a time. */
  readonly patterns: ReadonlyArray<RegExp>
  /** From 0 at the top, or from -1 at the bottom. */
  readonly rows: ReadonlyArray<number>
}

const unit = String.raw`(?:[mµun]?s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?)`
const clock = /(?<![\d:])\d{1,2}(?::\d\d){1,2}(?:[.,]\d{1,9})?(?: ?[ap]m\b)?(?![\d:])/gi
const duration = new RegExp(String.raw`(?<![\w.])(?:\d{1,9}(?:\.\d{1,9})? ?${unit}(?![a-z]) ?)+`, "gi")
const elapsed = /\b(?:elapsed|uptime)\b[: ]{1,8}\d+(?:\.\d+)?/gi

/** One glyph of a well-known spinner. A run of them is a bar, and counts. */
const glyphs = "⠀-⣿·✢✳✶✻✽∗◐-◓◴-◷◰-◳◜-◡◢-◥▖▘▝▗🌑-🌘🕐-🕧"
const spinner = new RegExp(String.raw`(?<![${glyphs}])[${glyphs}](?![${glyphs}])|(?<!\S)[|/\\*-](?!\S)`, "gu")

const without = (row: string, patterns: ReadonlyArray<RegExp>, standIn: string) =>
  patterns.reduce((text, pattern) => text.replace(pattern, standIn), row)

/** A time leaves a letter in its place, so that a new line of nothing else still counts. */
const contentOf = (row: string, patterns: ReadonlyArray<RegExp>): string =>
  without(without(without(row, patterns, ""), [clock, duration, elapsed], " T "), [spinner], " ")
    .replace(/\s+/g, " ")
    .trim()

/** The rows of a screen without their spinners, clocks and counters of time. */
export const screenContent = (lines: ReadonlyArray<string>, ignored: Ignored): Array<string> =>
  lines.map((row, y) =>
    ignored.rows.includes(y) || ignored.rows.includes(y - lines.length) ? "" : contentOf(row, ignored.patterns),
  )

/** How many looks of one row are remembered: the longest animation that is recognised as one. */
const maxFrames = 256

const wordsOf = (row: string) => row.replace(/[^\p{L}\p{N}]+/gu, "")

/**
 * Makes a function that is shown `screenContent` time after time, and says whether it has changed. New letters or
 * digits are always change. Other symbols are change only if the row has not looked so since its words last
 * changed: that tells a bar, which advances, from any animation, which comes round again.
 */
export const makeChangeDetector = (): ((content: ReadonlyArray<string>) => boolean) => {
  let rows: Array<{ readonly words: string; readonly frames: Set<string> }> = []
  return (content) => {
    let changed = content.length !== rows.length
    rows = content.map((text, y) => {
      const words = wordsOf(text)
      const known = rows[y]
      const row = known?.words === words && known.frames.size < maxFrames ? known : { words, frames: new Set<string>() }
      changed ||= !row.frames.has(text)
      row.frames.add(text)
      return row
    })
    return changed
  }
}
