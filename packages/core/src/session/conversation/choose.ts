// Tells which of the turns in an agent's records is a session's. Most agents do not say which process writes which
// record, so the evidence is the prompt, its time, the folder, and what the session's screen shows.
import { lettersOf, showsPrompt } from "../../agent/prompt.ts"
import type { RecordedTurn } from "./format.ts"

/** What is known of the session. */
interface Evidence {
  /** The visible text, and the last prompt that the screen or its scrollback shows. */
  readonly text: string
  readonly prompt: string | undefined
  /** The conversation that the session was last found to be in. */
  readonly known: string | undefined
  /** Each candidate has the prompt that was typed into the session, at the right time. */
  readonly hasTypedPrompt: boolean
}

/** The session's turn, or that several turns may be the session's. */
export type Choice =
  | { readonly turn: RecordedTurn; readonly conversation: string | null; readonly isCertain: boolean }
  | "ambiguous"
  | undefined

const pieceLength = 12
/** A reply with fewer pieces than this could be on any screen. */
const tellingPieces = 8

/** Overlapping pieces of the end of a reply, which is the part that stays on the screen. */
const piecesOf = ({ messages }: RecordedTurn) => {
  const end = lettersOf((messages.at(-1) ?? "").trim().split("\n").slice(-8).join("")).slice(-240)
  const count = end === "" ? 0 : Math.max(1, end.length - pieceLength + 1)
  return Array.from({ length: count }, (_, at) => end.slice(at, at + pieceLength))
}

export const chooseTurn = (candidates: ReadonlyArray<RecordedTurn>, evidence: Evidence): Choice => {
  const screen = lettersOf(evidence.text)
  const countShown = (pieces: ReadonlyArray<string>) => pieces.filter((piece) => screen.includes(piece)).length
  const mayBeShown = (pieces: ReadonlyArray<string>) => 2 * countShown(pieces) >= pieces.length
  const isKnown = ({ conversation }: RecordedTurn) => conversation === evidence.known

  const fits = (turn: RecordedTurn) => {
    const pieces = piecesOf(turn)
    const isTelling = pieces.length >= tellingPieces
    if (evidence.hasTypedPrompt) return isKnown(turn) || !isTelling || countShown(pieces) > 0
    if (evidence.prompt !== undefined) return showsPrompt(evidence.prompt, turn.prompt) && mayBeShown(pieces)
    return mayBeShown(pieces) && (isTelling || (isKnown(turn) && pieces.length > 0))
  }
  // The session's own turn has ended by the time that a choice among several counts.
  const ended = candidates.filter(({ end }) => end)
  const fitting = (ended.length > 0 ? ended : candidates).filter(fits)
  // Replies to one prompt are often alike, so each is judged by the pieces that no other has.
  const possible = fitting.filter((turn) => {
    const others = fitting.filter((other) => other !== turn).map(({ messages }) => lettersOf(messages.join("")))
    const own = piecesOf(turn).filter((piece) => !others.some((other) => other.includes(piece)))
    return candidates.length === 1 || mayBeShown(own)
  })

  const [first] = possible
  if (!first) return undefined
  const turn = possible.length === 1 ? first : possible.find(isKnown)
  if (turn) {
    const pieces = piecesOf(turn)
    const isExpected = candidates.length === 1 && (evidence.known === undefined || isKnown(turn))
    return { turn, conversation: turn.conversation, isCertain: isExpected && pieces.length > 0 && mayBeShown(pieces) }
  }
  const outcomeOf = ({ messages, end }: RecordedTurn) => JSON.stringify([messages, end])
  const areSame = possible.every((other) => outcomeOf(other) === outcomeOf(first))
  return areSame ? { turn: first, conversation: null, isCertain: false } : "ambiguous"
}
