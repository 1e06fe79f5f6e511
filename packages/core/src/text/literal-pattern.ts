/** The source of a regular expression that matches just this text. */
export const escapeRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")

/** Finds `query` as it is written, ignoring case unless it has a capital. */
export const literalPattern = (query: string): RegExp =>
  new RegExp(escapeRegex(query), query === query.toLowerCase() ? "giu" : "gu")
