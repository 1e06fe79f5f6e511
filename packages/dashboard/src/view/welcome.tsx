import { printable } from "@ptyard/core/internal/text"
import { type DashboardAction } from "@ptyard/core/internal/viewer"
import { Box } from "ink"
import { keyFor, keymap } from "../model/keymap.ts"
import { inside, type Rect } from "../model/layout.ts"
import type { Model } from "../model/model.ts"
import { keyOf, sessionsInView } from "../model/workspaces.ts"
import type { Span } from "../tty/painter.ts"
import type { Draw } from "./draw.tsx"
import { titleOf } from "./list.ts"
import { boxed, lengthOf, Rows } from "./parts.tsx"
import type { Segment } from "./theme.tsx"

type Lines = ReadonlyArray<ReadonlyArray<Segment>>

const Centred = ({ rows }: { readonly rows: Lines }) => (
  <Box flexGrow={1} alignItems="center" justifyContent="center">
    <Box flexDirection="column">
      <Rows rows={rows} />
    </Box>
  </Box>
)

const offer = (settings: Model["settings"], action: DashboardAction, text: string): Array<Segment> => [
  [keyFor(settings, action), "accent", true],
  [`  ${text}`],
]

const linesFor = (model: Model, room: Rect): Lines => {
  const waiting = model.hosts.length > 0 && model.hosts.every(({ state }) => state !== "up")
  if (waiting && model.sessions?.length === 0 && model.hosts.every(({ state }) => state === "down"))
    return [[["No host answers; trying again.", "dim"]]]
  if (model.sessions === undefined || (waiting && model.sessions.length === 0)) return [[["Connecting…", "dim"]]]
  if (sessionsInView(model).length > 0)
    return [[["Nothing matches.", "strong"]], [[`${keyFor(model.settings, "back")} drops the filter.`, "dim"]]]
  const { settings, workspace } = model
  const stackOffer = !workspace || keyOf(workspace) === keyOf(settings.opensOn) ? model.stackOffer : undefined
  const shell: Array<Segment> = [["Or from a shell: ", "dim"], ["ptyard start -- COMMAND"]]
  const roomy = settings.sessionsOutlive && room.height > 8 && room.width > lengthOf(shell)
  return [
    [[workspace?.folder ? `No sessions in ${workspace.name} yet.` : "No sessions yet.", "strong"]],
    [],
    offer(settings, "shell", "open a shell"),
    offer(settings, "new", "start a shell or a command"),
    ...(stackOffer === undefined ? [] : [offer(settings, "up", `start ${printable(stackOffer)}`)]),
    offer(settings, "help", keymap.list.help.help),
    ...(roomy ? [[], shell] : []),
  ]
}

/** What stands in for the pane while no session is selected. */
export const welcomeView = (draw: Draw, model: Model, box: Rect): Array<Span> => {
  const room = inside(box)
  const rows = linesFor(model, room).slice(0, room.height)
  const rect = { ...room, y: room.y + Math.floor((room.height - rows.length) * 0.4), height: rows.length }
  const top = { left: box.x === 0 ? titleOf(model) : [] }
  return boxed(draw, box, { tone: "dim", top }, draw(rect, Centred, { rows }))
}
