/** Makes text from a user or a program safe to show: control characters and direction overrides become `�`. */
export const printable = (text: string): string =>
  text.replace(/[\t\n\r]/g, " ").replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, "\ufffd")
