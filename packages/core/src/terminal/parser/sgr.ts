/** The attributes in force, each as the SGR parameter that sets it. */
export type Attributes = Readonly<Record<string, string>>

const setters: Record<number, string> = {
  1: "bold",
  2: "dim",
  3: "italic",
  4: "underline",
  5: "blink",
  7: "inverse",
  8: "invisible",
  9: "strikethrough",
  21: "underline",
  38: "fg",
  48: "bg",
  53: "overline",
  58: "underlineColor",
}

const clearers: Record<number, ReadonlyArray<string>> = {
  22: ["bold", "dim"],
  23: ["italic"],
  24: ["underline"],
  25: ["blink"],
  27: ["inverse"],
  28: ["invisible"],
  29: ["strikethrough"],
  39: ["fg"],
  49: ["bg"],
  55: ["overline"],
  59: ["underlineColor"],
}

const slotOf = (code: number): string | undefined => {
  if ((code >= 30 && code <= 37) || (code >= 90 && code <= 97)) return "fg"
  if ((code >= 40 && code <= 47) || (code >= 100 && code <= 107)) return "bg"
  return setters[code]
}

/** The attributes after an SGR sequence with these parameters. */
export const applySgr = (before: Attributes, parameters: string): Attributes => {
  let after: Record<string, string> = { ...before }
  const list = parameters.split(";")
  for (let at = 0; at < list.length; at++) {
    let parameter = list[at]!
    const code = Number.parseInt(parameter) || 0
    if ((code === 38 || code === 48 || code === 58) && !parameter.includes(":")) {
      const length = Number(list[at + 1]) === 2 ? 5 : Number(list[at + 1]) === 5 ? 3 : 0
      if (length === 0 || at + length > list.length) break
      parameter = list.slice(at, at + length).join(";")
      at += length - 1
    }
    const slot = slotOf(code)
    if (code === 0) after = {}
    else if (parameter === "4:0") delete after.underline
    else if (slot) after[slot] = parameter
    else for (const cleared of clearers[code] ?? []) delete after[cleared]
  }
  return after
}

/** The sequence that changes the pen from one set of SGR parameters to another. */
export const changePen = (from: string, to: string): string => {
  if (from === to) return ""
  return to === "" ? "\x1b[0m" : from === "" ? `\x1b[${to}m` : `\x1b[0;${to}m`
}
