/** What the rule for a settled screen ignores, in addition to spinners and times. */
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

/**
 * The glyphs of well-known spinners. A single glyph is ignored. Several in a row are a progress bar, and count as
 * content.
 */
const glyphs = "⠀-⣿·✢✳✶✻✽∗◐-◓◴-◷◰-◳◜-◡◢-◥▖▘▝▗🌑-🌘🕐-🕧"
const spinner = new RegExp(String.raw`(?<![${glyphs}])[${glyphs}](?![${glyphs}])|(?<!\S)[|/\\*-](?!\S)`, "gu")

const without = (row: string, patterns: ReadonlyArray<RegExp>, standIn: string) =>
  patterns.reduce((text, pattern) => text.replace(pattern, standIn), row)

/**
 * A row without its spinners and times. Each time is replaced by a letter, so that a new line with only a time still
 * counts.
 */
const contentOf = (row: string, patterns: ReadonlyArray<RegExp>): string =>
  without(without(without(row, patterns, ""), [clock, duration, elapsed], " T "), [spinner], " ")
    .replace(/\s+/g, " ")
    .trim()

/** The rows of a screen without their spinners, clocks and counters of time. */
export const screenContent = (lines: ReadonlyArray<string>, ignored: Ignored): Array<string> =>
  lines.map((row, y) =>
    ignored.rows.includes(y) || ignored.rows.includes(y - lines.length) ? "" : contentOf(row, ignored.patterns),
  )

/** How many frames of one row are remembered, which is the length of the longest animation that is recognised. */
const maxFrames = 256

const wordsOf = (row: string) => row.replace(/[^\p{L}\p{N}]+/gu, "")

/**
 * Makes a function that takes each successive `screenContent`, and returns whether the screen has changed. New letters
 * or digits are always a change. Other symbols are a change only if the row has not shown that frame since its words
 * last changed. This tells a progress bar, which advances, from an animation, which repeats.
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
