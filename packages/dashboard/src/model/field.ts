import { printable } from "@ptyard/core/internal/text"
import type { Input } from "../tty/input.ts"

/** A line of text being edited. While it is `fresh`, the first thing typed replaces it. */
export interface Field {
  readonly value: string
  /** The cursor's index in `value`. */
  readonly at: number
  readonly fresh?: boolean
  /** Some text did not fit, so the value is not what was given. Emptying the field clears this. */
  readonly wasCut?: boolean
}

/** The most characters in a field, which is what a terminal takes on one line. */
export const maxFieldLength = 4096

export const field = (value = ""): Field => ({ value, at: value.length })

const graphemes = new Intl.Segmenter()

/** The character that starts at `at`, with its accents; empty at the end. */
export const characterAt = (value: string, at: number): string => graphemes.segment(value).containing(at)?.segment ?? ""

const typedBy = (input: Input): string => {
  if (input.kind === "paste") return printable(input.text.slice(0, maxFieldLength + 1).replace(/[\r\n]+$/, ""))
  return input.kind === "key" && /^\P{Cc}$/u.test(input.name) ? printable(input.name) : ""
}

/** Applies a key or a paste, with the usual keys of a shell's line editor. */
export const edit = (current: Field, input: Input): Field => {
  const { value, at } = current
  const replace = (from: number, to: number, text = ""): Field => {
    const [head, tail] = current.fresh ? ["", ""] : [value.slice(0, from), value.slice(to)]
    const added = text.slice(0, Math.max(0, maxFieldLength - head.length - tail.length)).toWellFormed()
    const wasCut = added.length < text.length || (current.wasCut === true && head + tail !== "")
    return { value: head + added + tail, at: head.length + added.length, fresh: false, wasCut }
  }
  const move = (to: number): Field => ({ value, at: to, fresh: false })
  const typed = typedBy(input)
  if (typed !== "") return replace(at, at, typed)
  const previous = at - characterAt(value, at - 1).length
  const next = at + characterAt(value, at).length
  const wordStart = value.slice(0, at).trimEnd().lastIndexOf(" ") + 1
  switch (input.kind === "key" ? input.name : "") {
    case "Backspace":
      return replace(previous, at)
    case "Delete":
    case "C-d":
      return replace(at, next)
    case "C-w":
    case "M-Backspace":
      return replace(wordStart, at)
    case "C-u":
      return replace(0, at)
    case "C-k":
      return replace(at, value.length)
    case "Left":
    case "C-b":
      return move(previous)
    case "Right":
    case "C-f":
      return move(next)
    case "M-b":
      return move(wordStart)
    case "M-f":
      return move(at + (/^ *[^ ]*/.exec(value.slice(at))?.[0].length ?? 0))
    case "Home":
    case "C-a":
      return move(0)
    case "End":
    case "C-e":
      return move(value.length)
    default:
      return current
  }
}
