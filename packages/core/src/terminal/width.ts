// How many columns characters take. The emulator, the waits, the dashboard and the page all go by this.
import { eastAsianWidth } from "get-east-asian-width"

export type Width = 0 | 1 | 2

export const ZERO_WIDTH_JOINER = 0x200d

/** Combining marks, format characters, skin tones, and the vowels and finals of a Hangul syllable. */
const zeroWidth = /[\p{Mn}\p{Me}\p{Cf}\p{Emoji_Modifier}\u1160-\u11ff\ud7b0-\ud7ff]/u
const picture = /\p{Extended_Pictographic}/u

/** A cache by code point: the width plus one, or 0 if the width has not been computed yet. */
const known = new Uint8Array(0x20000)

const ownWidth = (code: number) =>
  (known[code] ||= 1 + (zeroWidth.test(String.fromCodePoint(code)) ? 0 : eastAsianWidth(code))) - 1

/** The columns that a character adds after the one before it: none, if it is joined to an emoji. */
export const widthOf = (code: number, previous = 0): Width =>
  code < 0x300
    ? 1
    : previous === ZERO_WIDTH_JOINER && picture.test(String.fromCodePoint(code))
      ? 0
      : (ownWidth(code) as Width)

/** The columns of a text without controls. */
export const textWidth = (text: string): number => {
  if (/^[ -~]*$/.test(text)) return text.length
  let [width, previous] = [0, 0]
  for (const character of text) {
    const code = character.codePointAt(0)!
    width += widthOf(code, previous)
    previous = code
  }
  return width
}

/**
 * `widthOf` as a Unicode provider for xterm. `charProperties` packs a state (here the character), a width, and whether
 * the character joins the cell before.
 */
export const xtermWidths = {
  version: "ptyard",
  wcwidth: (code: number): Width => widthOf(code),
  charProperties(code: number, preceding: number): number {
    const width = widthOf(code, preceding >> 3)
    const cellWidth = (preceding >> 1) & 3
    return (code << 3) | (width === 0 && cellWidth > 0 ? (cellWidth << 1) | 1 : width << 1)
  },
}
