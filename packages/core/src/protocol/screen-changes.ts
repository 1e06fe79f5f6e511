// A followed screen crosses the wire as the rows that are new. Those that only moved are named by their old number.
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { screenFields, type ScreenState } from "../domain/screen.ts"

/** For each row, its number in the screen before, or -1 if it is the next of `fresh`. */
const Rows = Schema.Struct({ from: Schema.Array(Schema.Int), fresh: Schema.Array(Schema.String) })
type Rows = typeof Rows.Type

export const ScreenChange = Schema.Struct({ ...screenFields, text: Rows, ansi: Rows })
export type ScreenChange = typeof ScreenChange.Type

const changedRows = (before: string, now: string): Rows => {
  const numbers = new Map(before.split("\n").map((row, y) => [row, y]))
  const rows = now.split("\n")
  return { from: rows.map((row) => numbers.get(row) ?? -1), fresh: rows.filter((row) => !numbers.has(row)) }
}

const withRows = (before: string, { from, fresh }: Rows): string => {
  const [old, next] = [before.split("\n"), fresh.values()]
  return from.map((y) => (y < 0 ? next.next().value : old[y])).join("\n")
}

const blank = () => ({ text: "", ansi: "" })

export const toChanges = <E>(screens: Stream.Stream<ScreenState, E>): Stream.Stream<ScreenChange, E> =>
  Stream.mapAccum(screens, blank, (last, screen) => [
    screen,
    [{ ...screen, text: changedRows(last.text, screen.text), ansi: changedRows(last.ansi, screen.ansi) }],
  ])

export const fromChanges = <E>(changes: Stream.Stream<ScreenChange, E>): Stream.Stream<ScreenState, E> =>
  Stream.mapAccum(changes, blank, (last, change) => {
    const screen = { ...change, text: withRows(last.text, change.text), ansi: withRows(last.ansi, change.ansi) }
    return [screen, [screen]]
  })
