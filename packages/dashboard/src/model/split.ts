// The tree of panes, and where its parts lie.
import type { Split } from "@ptyard/core/internal/viewer"
import type { Rect } from "./layout.ts"
import { clamp, type Model, sessionOf } from "./model.ts"

type Fork = Exclude<Split, { id: string }>
export type Axis = Fork["axis"]
type Path = ReadonlyArray<0 | 1>

/** The smallest box of a pane, with its border. */
const minPaneSize = { x: 12, y: 4 }

export const idsIn = (split: Split | undefined): Array<string> =>
  split === undefined ? [] : "id" in split ? [split.id] : split.parts.flatMap(idsIn)

/** Whether any panes lie side by side. */
export const hasColumns = (split: Split | undefined): boolean =>
  split !== undefined && "axis" in split && (split.axis === "x" || split.parts.some(hasColumns))

/** The panes that get a pane's room when it closes. */
export const siblingsOf = (split: Split, id: string): Array<string> => {
  if ("id" in split) return []
  const at = split.parts.findIndex((part) => "id" in part && part.id === id)
  return at < 0 ? split.parts.flatMap((part) => siblingsOf(part, id)) : idsIn(split.parts[1 - at])
}

/**
 * The tree with each pane replaced by what `change` gives. If that is undefined, the pane's sibling replaces their
 * fork.
 */
export const mapPanes = (split: Split, change: (id: string) => Split | undefined): Split | undefined => {
  if ("id" in split) return change(split.id)
  const [first, second] = split.parts.map((part) => mapPanes(part, change))
  return first && second ? { ...split, parts: [first, second] } : (first ?? second)
}

/**
 * The tree of the panes whose sessions are listed, or undefined if there are fewer than two. The other panes stay in
 * the model, since their host may come back.
 */
export const shownSplit = (model: Model): Split | undefined => {
  const shown = model.split && mapPanes(model.split, (id) => sessionOf(model, id) && { id })
  return shown && "id" in shown ? undefined : shown
}

const minLength = (split: Split, axis: Axis): number => {
  if ("id" in split) return minPaneSize[axis]
  const [first = 0, second = 0] = split.parts.map((part) => minLength(part, axis))
  return split.axis === axis ? first + second : Math.max(first, second)
}

export const fitsIn = (split: Split, { width, height }: Rect): boolean =>
  minLength(split, "x") <= width && minLength(split, "y") <= height

const lengthOf = (box: Rect, axis: Axis) => (axis === "x" ? box.width : box.height)

const firstLength = ({ axis, share, parts }: Fork, box: Rect) => {
  const length = lengthOf(box, axis)
  return clamp(Math.round(length * share), minLength(parts[0], axis), length - minLength(parts[1], axis))
}

export interface SplitBox {
  readonly split: Split
  readonly box: Rect
  readonly path: Path
}

/** Every node of a tree with its box, parents before their children. */
export const layOutSplit = (split: Split, box: Rect, path: Path = []): Array<SplitBox> => {
  if ("id" in split) return [{ split, box, path }]
  const cut = firstLength(split, box)
  const [first, second] =
    split.axis === "x"
      ? [{ width: cut }, { x: box.x + cut, width: box.width - cut }]
      : [{ height: cut }, { y: box.y + cut, height: box.height - cut }]
  return [
    { split, box, path },
    ...layOutSplit(split.parts[0], { ...box, ...first }, [...path, 0]),
    ...layOutSplit(split.parts[1], { ...box, ...second }, [...path, 1]),
  ]
}

/** The column or row at which the second part of a fork begins. */
export const borderOf = ({ split, box }: SplitBox): number | undefined =>
  "id" in split ? undefined : box[split.axis] + firstLength(split, box)

/** The tree with one fork's border moved to column or row `at`, as far as the panes' minimum sizes allow. */
export const withBorder = (root: Split, { box, path }: SplitBox, at: number): Split => {
  const move = (split: Split, [turn, ...rest]: Path): Split => {
    if ("id" in split) return split
    if (turn !== undefined) {
      const moved = move(split.parts[turn], rest)
      return { ...split, parts: turn === 0 ? [moved, split.parts[1]] : [split.parts[0], moved] }
    }
    const length = lengthOf(box, split.axis)
    return { ...split, share: firstLength({ ...split, share: (at - box[split.axis]) / length }, box) / length }
  }
  return move(root, path)
}
