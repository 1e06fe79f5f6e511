import { printable } from "@ptyard/core/internal/text"
import { type Theme } from "@ptyard/core/internal/viewer"
import { Text, type TextProps } from "ink"
import { createContext, use } from "react"

export type Tone = "plain" | "dim" | "strong" | "accent" | "good" | "warn" | "bad" | "selected" | "alarm"

/**
 * Text is the terminal's own colour wherever it can be. Blue and amber come from the middle of the 256 colours,
 * since the basic blue is lost on black and the basic yellow on white. A background always brings its foreground.
 */
const colored: Record<Tone, TextProps> = {
  plain: {},
  dim: { dimColor: true },
  strong: { bold: true },
  accent: { color: "ansi256(32)" },
  good: { color: "green" },
  warn: { color: "ansi256(172)" },
  bad: { color: "red" },
  selected: { color: "ansi256(231)", backgroundColor: "ansi256(25)" },
  alarm: { color: "ansi256(231)", backgroundColor: "ansi256(124)" },
}

const colorless: Record<Tone, TextProps> = {
  ...colored,
  accent: { bold: true },
  good: {},
  warn: { bold: true },
  bad: { bold: true },
  selected: { inverse: true },
  alarm: { inverse: true, bold: true },
}

const inkColour = (colour: string | number | undefined) => (typeof colour === "number" ? `ansi256(${colour})` : colour)

export const pensOf = (color: boolean, theme: Theme = {}): Record<Tone, TextProps> => {
  if (!color) return colorless
  const pen = (tone: "accent" | "good" | "warn" | "bad") => ({ color: inkColour(theme[tone]) ?? colored[tone].color })
  const selected = {
    color: inkColour(theme.selectionText) ?? colored.selected.color,
    backgroundColor: inkColour(theme.selection) ?? colored.selected.backgroundColor,
  }
  return { ...colored, accent: pen("accent"), good: pen("good"), warn: pen("warn"), bad: pen("bad"), selected }
}

export const Pens = createContext(colored)

export const usePens = (): Record<Tone, TextProps> => use(Pens)

/** A piece of text in one tone. */
export type Segment = readonly [text: string, tone?: Tone, bold?: boolean]

/** One line of text, cut short if it must be. All of the chrome's text passes through here, and is made printable. */
export const Segments = ({ segments }: { readonly segments: ReadonlyArray<Segment> }) => {
  const pens = usePens()
  return (
    <Text wrap="truncate-end">
      {segments
        .filter(([text]) => text !== "")
        .map(([text, tone = "plain", bold], index) => (
          <Text key={index} {...pens[tone]} {...(bold && { bold })}>
            {printable(text)}
          </Text>
        ))}
    </Text>
  )
}

/** The SGR sequences that highlight the selection and the search matches in a pane. */
export const highlightPens = (color: boolean) => ({
  selection: "\x1b[7m",
  match: color ? "\x1b[38;5;16;48;5;222m" : "\x1b[4m",
  current: color ? "\x1b[1;38;5;16;48;5;208m" : "\x1b[1;4;7m",
})
