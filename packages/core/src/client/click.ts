import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Time } from "../domain/basics.ts"
import { InvalidRequest, WaitFailed } from "../domain/errors.ts"
import type { ScreenState } from "../domain/screen.ts"
import type { InputError, SessionsApi } from "../domain/sessions.ts"
import { validator } from "../domain/validate.ts"
import { mouseReport } from "../terminal/input/mouse.ts"
import { withPatterns } from "../wait/pattern-errors.ts"
import { describeMatches, describeText, findText, patternOf } from "./find-text.ts"
import { type ScreenSource, watchScreen } from "./watch-screen.ts"

/** A text, whose first character is clicked, or a cell, from 0 at the top left of the screen. */
export type ClickTarget = string | RegExp | { readonly x: number; readonly y: number }

/** How to click. */
export interface ClickOptions {
  /** Default: `left`. */
  readonly button?: "left" | "middle" | "right" | undefined
  /** Which of several matches to click, from 0 at the first or from -1 at the last. Default: there must be only one. */
  readonly nth?: number | undefined
  /** How long to wait for the text, and for the program to ask for the mouse. Default: 4 seconds. */
  readonly timeout?: Duration.Input | undefined
}

/** The mouse buttons, in the order of their codes. */
const buttons = ["left", "middle", "right"] as const

const validate = validator(
  Schema.Struct({
    target: Schema.Union([Schema.NonEmptyString, Schema.RegExp, Schema.Struct({ x: Schema.Int, y: Schema.Int })]),
    button: Schema.optional(Schema.Literals(buttons)),
    nth: Schema.optional(Schema.Int),
    timeout: Schema.optional(Time),
  }),
)

/** Presses and releases a mouse button, as a terminal would report that in the program's mouse mode. */
export const click = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  id: string,
  target: ClickTarget,
  options: ClickOptions = {},
): Effect.fn.Return<void, InputError | WaitFailed> {
  const { button = "left", nth, timeout = "4 seconds" } = yield* validate({ ...options, target })
  const isText = typeof target === "string" || target instanceof RegExp
  if (isText) yield* withPatterns(() => patternOf(target))
  const what = isText ? describeText(target, nth) : `{ x: ${target.x}, y: ${target.y} }`
  const matchesIn = (screen: ScreenState) =>
    isText ? findText(screen, target, nth) : [[{ ...target, text: "", width: 1 }]]
  const source: ScreenSource = {
    read: sessions.screen({ id, cells: isText }),
    changes: sessions.view({ id }),
    waitForExit: (limit) => sessions.wait({ id, conditions: [{ exit: true }], timeout: limit }),
  }
  const isReady = (screen: ScreenState) => screen.modes.mouse !== "none" && matchesIn(screen).length > 0
  const { screen, exit } = yield* watchScreen(source, isReady, timeout)

  const { name } = yield* sessions.get({ id })
  const because = (why: string) => `cannot click ${what} in "${name}": ${why}`
  const failure = (reason: WaitFailed["reason"], why: string) =>
    new WaitFailed({ id, reason, exitCode: exit?.exitCode ?? null, screen: screen.text, message: because(why) })
  const matches = matchesIn(screen)
  const cell = matches[0]?.[0]
  if (exit) return yield* failure("exited", "the program has ended")
  if (!cell) return yield* failure("timeout", "the screen does not show it")
  if (screen.modes.mouse === "none") return yield* failure("timeout", "the program has not asked for the mouse")
  if (matches.length > 1) return yield* failure("failed", `it ${describeMatches(matches)}; choose one with nth`)

  const { x, y } = cell
  if (x < 0 || y < 0 || x >= screen.cols || y >= screen.rows)
    return yield* new InvalidRequest({ message: because(`it is outside the screen of ${screen.cols}x${screen.rows}`) })
  const code = buttons.indexOf(button)
  const reports = ["press", "release"].map((action) => mouseReport(screen.modes, { action, code }, x, y)).join("")
  if (reports === "")
    return yield* new InvalidRequest({
      message: because("the program's mouse encoding reaches only 223 columns and rows"),
    })
  // An empty `send` moves the point that waits start from. `send` cannot carry the reports, which may not be UTF-8.
  yield* sessions.send({ id, text: "" })
  yield* sessions.write({ id, data: Buffer.from(reports, "latin1") })
})
