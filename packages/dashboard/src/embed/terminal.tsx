import type { ExitStatus, Session } from "@ptyard/core"
import { defaultSize, maxDimension } from "@ptyard/core/internal/terminal"
import type { Session as PromiseSession } from "@ptyard/core/promise"
import * as Effect from "effect/Effect"
import { Box, type DOMElement, measureElement, Transform, useApp, useBoxMetrics, useCursor, useWindowSize } from "ink"
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from "react"
import { cut } from "../tty/cells.ts"
import { liveContent } from "../view/content.ts"
import { makeConnection, type Shown } from "./connection.ts"
import { useKeys } from "./use-keys.ts"

/** What a `<Terminal>` shows, and who gets the keys. */
export interface TerminalProps {
  /** A session of any layer, or one from `@ptyard/core/promise`. */
  readonly session: Session | PromiseSession
  /** Whether the program gets the keyboard and shows its cursor. Default: `false`. */
  readonly focused?: boolean | undefined
  /** Keys that go to the app's `useInput` and `useFocus` instead of the program, named as for `keys`. */
  readonly appKeys?: ReadonlyArray<string> | undefined
  /** Called when the program has ended with no restart to come, or the session was removed. */
  readonly onExit?: ((status: ExitStatus) => void) | undefined
}

/** Starts an effect, and returns the function that interrupts it, as `useEffect` wants. */
const start = (effect: Effect.Effect<unknown>) => {
  const fiber = Effect.runFork(effect)
  return () => fiber.interruptUnsafe()
}

/**
 * A row that takes as many columns in Ink as in the session. Ink reads the sequence for a curly or dotted underline as
 * text, and gives a second column to a character that is followed by the emoji selector.
 */
const asInkRow = (row: string) => row.replace(/(?<=\x1b\[[\d;]*4):\d/g, "").replaceAll("\ufe0f", "")

/** Ink has one cursor, and each `useCursor` sets it. So only the terminal that has the keyboard mounts this. */
const Cursor = (position: { readonly x: number; readonly y: number }) => {
  useCursor().setCursorPosition(position)
  return null
}

/** Measures a box in Ink's output. A box that its parents give no height gets that of a usual terminal. */
const useRect = () => {
  const ref = useRef<DOMElement>(null)
  const { width, height } = useBoxMetrics(ref)
  const { rows } = useWindowSize()
  /** The window's height when the box was found to have none. */
  const [flatAt, setFlatAt] = useState<number>()
  if (width > 0 && height === 0 && flatAt !== rows) setFlatAt(rows)
  const minHeight = flatAt === rows ? Math.min(defaultSize.rows, rows - 1) : 0

  const [origin, setOrigin] = useState({ x: 0, y: 0 })
  /** To be called when Ink draws the box. No hook tells of a box that has moved along with its parent. */
  const onDraw = () => {
    const { x, y } = ref.current ? measureElement(ref.current) : origin
    if (x !== origin.x || y !== origin.y) queueMicrotask(() => setOrigin({ x, y }))
  }
  // A hidden box measures NaN.
  return { ref, width: width || 0, height: height || 0, minHeight, origin, onDraw }
}

const SessionTerminal = ({ session, focused = false, appKeys = [], onExit }: TerminalProps) => {
  const [connection] = useState(() => makeConnection(session))
  const [{ screen, exit, outage, loss }, setShown] = useState<Shown>({})
  const show = (change: Shown) =>
    setShown((shown) =>
      Object.entries(change).every(([key, value]) => shown[key as keyof Shown] === value)
        ? shown
        : { ...shown, ...change },
    )
  useEffect(() => start(connection.follow(show)), [connection])

  const { ref, width, height, minHeight, origin, onDraw } = useRect()
  const { waitUntilRenderFlush } = useApp()
  useEffect(() => {
    if (width < 2 || height < 1) return
    const size = { cols: Math.min(width, maxDimension), rows: Math.min(height, maxDimension) }
    const draw = (next: Shown["screen"]) => {
      show({ screen: next })
      return waitUntilRenderFlush()
    }
    return start(connection.view(size, draw))
  }, [connection, width, height, waitUntilRenderFlush])

  // A session that cannot take keys leaves them to the app, so that Ctrl-C still ends it.
  const isActive = focused && exit === undefined && outage === undefined
  useKeys(connection, { isActive, appKeys, modes: screen?.modes, onTyped: () => show({ loss: undefined }) })

  const reportExit = useEffectEvent(() => exit && onExit?.({ exitCode: exit.exitCode, signal: exit.signal }))
  useEffect(() => {
    reportExit()
  }, [exit?.run])

  const { spans, cursor } = useMemo(
    () => liveContent(screen, { x: 0, y: 0, width, height }, focused),
    [screen, width, height, focused],
  )
  const notice = outage ?? (exit ? undefined : loss)
  const rowAt = (_blank: string, y: number) => {
    if (y === cursor?.y) onDraw()
    if (notice !== undefined && y === height - 1) return cut(`\x1b[7m${notice}`, 0, width)
    return asInkRow(spans[y]?.text ?? "")
  }

  // Ink lays out one blank a row, and the transform swaps in the real rows. As `<Text>`, each row would also be
  // sanitized, measured, wrapped and parsed once more.
  return (
    <Box ref={ref} flexGrow={1} flexBasis={0} minHeight={minHeight}>
      <Box position="absolute">
        <Transform transform={rowAt} accessibilityLabel={screen?.text}>
          {Array(height).fill(" ").join("\n")}
        </Transform>
      </Box>
      {isActive && cursor?.visible && <Cursor x={origin.x + cursor.x} y={origin.y + cursor.y} />}
    </Box>
  )
}

/**
 * Shows a session in an Ink app, and types into it while `focused`. It fills its parent `<Box>`, and the session has
 * that size until the unmount, which leaves the program running.
 */
export const Terminal = (props: TerminalProps): ReactNode => <SessionTerminal key={props.session?.id} {...props} />
