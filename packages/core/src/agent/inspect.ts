import { PatternError, withinBudget } from "../wait/pattern.ts"
import { type Block, blocksOf, blockText, find } from "./blocks.ts"
import { textWidth } from "../terminal/width.ts"
import { leftOf, type Line, type Page, textOf } from "./page.ts"
import type { DialogRule, Profile } from "./profile.ts"
import { profiles as builtIn } from "./profiles.ts"

/** What an agent is doing. It is `idle` only when it shows its input box, ready for a prompt. */
export type State = "working" | "approval" | "idle" | "unknown"

/** What a screen says of the agent on it. */
export interface Reading {
  /** The profile's name, or null when the screen is no known agent's. */
  readonly agent: string | null
  readonly state: State
  /** What the agent has said since the last prompt, without its tool calls. Empty if nothing. */
  readonly reply: string
}

/** A reading, with what `ask` and a session's activity need besides. Its reply is wrapped as on the screen. */
export interface Inspection extends Reading {
  readonly profile?: Profile | undefined
  /** The transcript up to the last prompt, which tells one turn from the next. */
  readonly turn: string
  /** The last prompt, if it is in view. */
  readonly prompt?: string | undefined
  /** The transcript's last rows. */
  readonly tail: string
  /** Whether the start of the last turn is in view, and its end. */
  readonly showsStart: boolean
  readonly showsEnd: boolean
  /** A notice is drawn over the transcript. */
  readonly isCovered?: boolean | undefined
  /** A part of the turn is folded away. */
  readonly isFolded?: boolean | undefined
  /** What is in the input box, if the profile can tell. */
  readonly draft?: string | undefined
  readonly dialog?: { readonly kind: DialogRule["kind"]; readonly question: string } | undefined
  /** How the turn went wrong, in the agent's words. */
  readonly failure?: { readonly kind: "error" | "interrupted" | "retrying"; readonly message: string } | undefined
}

/** How many of the screen's last rows can hold an input box, and how many of the transcript's last rows a dialog. */
const bottomRows = 200
const dialogRows = 60

const unknownAgent: Inspection = {
  agent: null,
  state: "unknown",
  reply: "",
  turn: "",
  tail: "",
  showsStart: false,
  showsEnd: false,
}

const withoutSidebar = (page: Page, { sidebar }: Profile): Page => {
  for (const { text } of sidebar ? page.lines.slice(-3) : []) {
    const found = find(sidebar, text)
    if (found) return leftOf(page, textWidth(text.slice(0, found.index)))
  }
  return page
}

const choose = (page: Page, profiles: ReadonlyArray<Profile>): Profile | undefined => {
  if (profiles.length === 1) return profiles[0]
  const whole = textOf(page.lines)
  const scores = profiles.map((profile) => {
    const bottom = textOf(withoutSidebar({ ...page, lines: page.lines.slice(-bottomRows) }, profile).lines)
    return profile.signs.filter((sign) => find(sign, whole)).length + (find(profile.input, bottom) ? 2 : 0)
  })
  const best = Math.max(...scores)
  return best > 0 ? profiles[scores.indexOf(best)] : undefined
}

/** Text as one line, without its frame or its leading symbol. */
const sentenceOf = (text: string) =>
  text
    .replace(/^[\s│┃]*[■✕∷ℹ⚠⎿▣]?|[│┃]/gmu, " ")
    .replace(/\s+/g, " ")
    .trim()

/**
 * The dialog on a screen. `open` is the text in which a question can still be waiting; overlays are sought in `all`.
 */
const dialogOf = ({ approval, dialogs = [] }: Profile, open: string, all: string): Inspection["dialog"] => {
  for (const rule of [{ kind: "permission", pattern: approval } satisfies DialogRule, ...dialogs]) {
    const found = find(rule.pattern, "overlay" in rule && rule.overlay ? all : open)
    if (found) return { kind: rule.kind, question: sentenceOf(found[1] ?? found[0]) }
  }
  return undefined
}

/** How a turn's last blocks say that it failed. An error may be followed by the note that the turn was broken off. */
const failureOf = (actions: ReadonlyArray<Block>): Inspection["failure"] => {
  const last = actions.slice(actions.findLastIndex(({ kind }) => kind !== "error" && kind !== "interrupted") + 1)
  const block = last.findLast(({ kind }) => kind === "error") ?? last.at(-1)
  return block && { kind: block.kind === "error" ? "error" : "interrupted", message: sentenceOf(blockText(block)) }
}

const lastText = (lines: ReadonlyArray<Line>, count: number) =>
  textOf(lines.filter(({ text }) => text !== "").slice(-count))

const inspectAs = (whole: Page, profile: Profile): Inspection => {
  const { lines, alternate } = withoutSidebar(whole, profile)
  const box = find(profile.input, textOf(lines.slice(-bottomRows)))
  // A pattern may begin with the line break before the box.
  const body = box ? lines.slice(0, -box.input.slice(box.index).replace(/^\n/, "").split("\n").length) : lines
  const blocks = blocksOf(body, profile, !box)
  const promptAt = blocks.findLastIndex(({ kind }) => kind === "prompt")
  const prompt = blocks[promptAt]
  const latest = blocks.slice(promptAt + 1)
  // What the agent said or did; hints may follow it.
  const actions = latest.filter(({ kind }) => kind !== "other")
  const last = actions.at(-1)
  const hints = latest.filter(({ first }) => first > (last?.first ?? -1))
  const spins = last?.kind === "working" && !hints.some(({ rows }) => /^[^\s\w]/.test(rows[0] ?? ""))

  // Above an input box, a question that a reply quotes or that has been overtaken is no longer asked.
  const open = box ? (hints[0]?.first ?? body.length) : 0
  const dialog = dialogOf(
    profile,
    textOf(
      body
        .slice(open)
        .slice(-dialogRows)
        .filter(({ y }) => y >= 0),
    ),
    textOf(lines.slice(-bottomRows)),
  )
  const busy = spins || (box && find(profile.busy, box[0]))
  const retry = box && find(profile.retrying, box[0])
  const isHalfSaid = actions.findLast(({ kind }) => kind !== "interrupted")?.kind === "reply"
  const messages = latest.filter(({ kind }) => kind === "reply")
  return {
    agent: profile.name,
    state: dialog ? "approval" : busy ? "working" : box ? "idle" : "unknown",
    reply: messages.map(blockText).join("\n\n"),
    profile,
    turn: textOf(body.slice(0, (prompt?.first ?? -1) + 1)),
    prompt: prompt && blockText(prompt),
    tail: lastText(body.slice(0, hints[1]?.first), 8),
    // An agent that scrolls its own transcript pins the turn's prompt to the top row.
    showsStart: prompt !== undefined && !(alternate && prompt.first === 0),
    showsEnd: !find(profile.scrolled, lastText(body, 3)),
    isCovered: profile.toast && find(profile.toast, textOf(body)) !== undefined,
    isFolded: latest.some(({ kind }) => kind === "folded"),
    draft:
      box &&
      find(profile.draft, box[0])?.[1]
        ?.replace(/^[ │┃]+|[ │]+$/gm, "")
        .trim(),
    dialog,
    failure:
      retry && isHalfSaid
        ? { kind: "retrying", message: sentenceOf(retry[1] ?? retry[0]) }
        : busy
          ? undefined
          : failureOf(actions),
  }
}

/** Runs a job that uses profiles. It throws a `PatternError` if some that are not built in take too long over it. */
export const withinProfileBudget = <A>(profiles: ReadonlyArray<Profile>, job: () => A): A => {
  const names = profiles.flatMap((profile) => (builtIn.includes(profile) ? [] : [`"${profile.name}"`]))
  if (names.length === 0) return job()
  try {
    return withinBudget([], job)
  } catch (error) {
    if (!(error instanceof PatternError)) throw error
    throw new PatternError(`a pattern in the profile ${names.join(" or ")} is too slow; make it backtrack less`)
  }
}

export const inspect = (page: Page, profiles = builtIn): Inspection =>
  withinProfileBudget(profiles, () => {
    const profile = choose(page, profiles)
    return profile ? inspectAs(page, profile) : unknownAgent
  })
