/** Makes text from a user or a program safe to show: control characters and direction overrides become `�`. */
export const printable = (text: string): string =>
  text.replace(/[\t\n\r]/g, " ").replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, "\ufffd")

/** The first characters of a text. It stops short rather than inside a character, so that the rest can follow. */
export const firstPart = (text: string, length: number): string => text.slice(0, length).replace(/[\ud800-\udbff]$/, "")

/** At most `length` UTF-16 units of a text, ending in `…` if it was longer. No character is cut in half. */
export const shortened = (text: string, length: number): string =>
  text.length > length ? `${firstPart(text, Math.max(0, length - 1))}…` : text
