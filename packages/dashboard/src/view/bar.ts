import { tabsOf, textsOf } from "../model/bar.ts"
import type { Rect } from "../model/layout.ts"
import type { Model } from "../model/model.ts"
import { widthOf } from "../tty/cells.ts"
import type { Span } from "../tty/painter.ts"
import type { Draw } from "./draw.tsx"
import { type Segment, Segments } from "./theme.tsx"

/** The row of workspaces. Each tab is drawn and cached separately, so a change of workspace draws only two. */
export const barView = (draw: Draw, model: Model, bar: Rect): Array<Span> => {
  let x = 0
  return tabsOf(model).flatMap((tab, index, tabs) => {
    const [label, branch, attention] = textsOf(tab)
    const tone = (otherwise: Segment[1]) => (tab.isShown ? "selected" : otherwise)
    const segments: Array<Segment> = [
      [label, tone("plain"), tab.isShown],
      [branch, tone("dim")],
      [attention, tone("warn"), true],
      [index < tabs.length - 1 ? "│" : "", "dim"],
    ]
    const rect = { ...bar, x, width: Math.min(widthOf(label + branch + attention) + 1, bar.width - x) }
    x += rect.width
    return draw(rect, Segments, { segments })
  })
}
