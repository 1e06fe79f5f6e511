/** The longest URL that browsers accept. */
const maxLinkLength = 2083

/** The sequence that begins a hyperlink, or with an empty target ends it. */
export const linkTo = (target: string): string => `\x1b]8;;${target}\x1b\\`

/** The target in the text of an OSC 8 string, as printable ASCII. It is empty if the string ends a link, or is too long. */
export const targetOf = (text: string): string => {
  const target = /^[^;]*;(.*)$/s.exec(text)?.[1] ?? ""
  const encoded = target
    .slice(0, maxLinkLength + 1)
    .toWellFormed()
    .replace(/[^!-~]+/g, encodeURIComponent)
  return encoded.length > maxLinkLength ? "" : encoded
}
