/** Finds `query` as it is written, ignoring case unless it has a capital. */
export const literalPattern = (query: string): RegExp =>
  new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), query === query.toLowerCase() ? "giu" : "gu")
