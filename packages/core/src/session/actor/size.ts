// The one rule for a session's size, as a record and a pure step.
//
// A session has its own size, which is the size that is stored. Attached terminals and panes each
// claim a size for as long as they stay. The latest terminal wins, and its size becomes the session's own. With no
// terminal, the latest pane wins, and the session's own size returns once they have all gone.
import type { Size } from "../../domain/basics.ts"

/** How a size applies: it becomes the session's `own`, replaces that for a while, or is a `bound` on that for a while. */
export type Fit = "own" | "temporary" | "bound"

export interface Claim {
  readonly id: symbol
  readonly size: Size
  /** `own` for an attached terminal. */
  readonly fit: Fit
}

export interface Sizing {
  /** The latest is last. */
  readonly claims: ReadonlyArray<Claim>
  /** The size to go back to, while the session has a temporary size. */
  readonly ownSize: Size | undefined
}

export type SizeEvent =
  /** A caller has set the session's own size. */
  | { readonly _tag: "Set"; readonly size: Size }
  | { readonly _tag: "Claimed"; readonly claim: Claim }
  /** A terminal of this size has been resized, or typed into. `id` names its claim, if it has made a claim. */
  | { readonly _tag: "TerminalResized" | "TerminalTyped"; readonly size: Size; readonly id?: symbol | undefined }
  | { readonly _tag: "TerminalLeft"; readonly id: symbol }
  /** A pane's claim has ended. The size stays until `PaneLingerEnded`. */
  | { readonly _tag: "PaneLeft"; readonly id: symbol }
  | { readonly _tag: "PaneLingerEnded" }

/** The session's size now, and whether it has ended for good, after which viewers no longer resize it. */
interface SizedSession {
  readonly size: Size
  readonly isOver: boolean
}

export const initialSizing: Sizing = { claims: [], ownSize: undefined }

export const isSameSize = (a: Size, b: Size): boolean => a.cols === b.cols && a.rows === b.rows

/** Gives the record after an event, and the size that the session is then to have. */
export const stepSize = (
  { claims: before, ownSize }: Sizing,
  event: SizeEvent,
  session: SizedSession,
): Sizing & { readonly size: Size } => {
  type Claims = Sizing["claims"]
  const own = ownSize ?? { cols: session.size.cols, rows: session.size.rows }

  const without = (id: symbol) => before.filter((claim) => claim.id !== id)
  const withLatest = (claim: Claim) => [...without(claim.id), claim]
  const winnerOf = (claims: Claims) => claims.findLast(({ fit }) => fit === "own") ?? claims.at(-1)

  const keepSize = (claims: Claims) => ({ claims, ownSize, size: session.size })
  const returnToOwn = (claims: Claims) => ({ claims, ownSize: undefined, size: own })
  const apply = (claims: Claims, { size, fit }: Omit<Claim, "id">) => ({
    claims,
    ownSize: fit === "own" ? undefined : own,
    size: fit === "bound" ? { cols: Math.min(size.cols, own.cols), rows: Math.min(size.rows, own.rows) } : size,
  })
  const applyWinner = (claims: Claims) => {
    const winner = winnerOf(claims)
    return winner && !session.isOver ? apply(claims, winner) : keepSize(claims)
  }

  switch (event._tag) {
    case "Set":
      return apply(before, { size: event.size, fit: "own" })
    case "Claimed":
      return applyWinner(withLatest(event.claim))
    case "TerminalResized":
    case "TerminalTyped": {
      const { id, size } = event
      // A late key of a terminal that has left must not bring its claim back.
      const claims = id && before.some((claim) => claim.id === id) ? withLatest({ id, size, fit: "own" }) : before
      const isNeedless = event._tag === "TerminalTyped" && isSameSize(size, session.size)
      return isNeedless || session.isOver ? keepSize(claims) : apply(claims, { size, fit: "own" })
    }
    case "TerminalLeft":
      return applyWinner(without(event.id))
    case "PaneLeft":
      return keepSize(without(event.id))
    case "PaneLingerEnded":
      return before.length > 0 ? applyWinner(before) : returnToOwn(before)
  }
}

/** Whether a `TerminalTyped` event would change nothing. It is asked for each key, so it allocates nothing. */
export const isTypingNeutral = ({ claims }: Sizing, current: Size, size: Size, id: symbol | undefined): boolean =>
  isSameSize(size, current) && (id === undefined || claims.at(-1)?.id === id)
