// Keeps each reply within what a model's context can bear.
import type { Info } from "@ptyard/core"
import { shortened } from "@ptyard/core/internal/text"
import * as Effect from "effect/Effect"
import { ToolFailure } from "./schema.ts"

/** The most characters in a reply, as it is sent. */
export const maxCharacters = 16_000

/** What is left of `maxCharacters` after JSON-RPC's and MCP's own fields. */
const room = maxCharacters - 400

/** The characters that a result takes. It is sent twice: as data, and as text for clients that read only text. */
const sizeOf = (result: unknown) => {
  const text = JSON.stringify(result)
  return text.length + JSON.stringify(text).length
}

/** The reply for the largest count, up to `most`, that fits. Replies must grow with the count. */
export const fit = <A>(most: number, reply: (count: number) => A): A => {
  let [low, high] = [0, Math.min(most, room)]
  while (low < high) {
    const middle = Math.ceil((low + high) / 2)
    if (sizeOf(reply(middle)) <= room) low = middle
    else high = middle - 1
  }
  return reply(low)
}

/** The last characters of a text, from the start of a line if one begins among them. */
export const lastPart = (text: string, length: number): string => {
  if (length >= text.length) return text
  const start = text.length - length
  const lineEnd = text.slice(0, -1).indexOf("\n", start - 1)
  return text.slice(lineEnd < 0 ? start : lineEnd + 1).toWellFormed()
}

/** Adds as much of the bottom of a screen as fits. */
export const withScreen = <A extends object>(fields: A, text: string) =>
  fit(text.length, (length) => ({ ...fields, screen: lastPart(text, length), truncated: length < text.length }))

export const summary = ({
  id,
  name,
  workspace,
  command,
  args,
  status,
  exitCode,
  state,
  attention,
  activity,
}: Info) => ({
  id,
  name,
  workspace,
  command: shortened([command, ...args].join(" "), 120),
  status,
  exitCode,
  state,
  attention: attention && { ...attention, evidence: shortened(attention.evidence, 500) },
  activity: activity && { ...activity, message: activity.message && shortened(activity.message, 200) },
})

/** A failure, and as much of the end of some text as fits under it. */
export const failureWith = (message: string, heading: string, text = ""): ToolFailure => {
  const ending = (length: number) =>
    text === ""
      ? ""
      : `\n${heading}${length < text.length ? ", without its beginning" : ""}:\n${lastPart(text, length)}`
  return new ToolFailure({ message: fit(text.length, (length) => shortened(message, 1000) + ending(length)) })
}

interface Failure {
  readonly message: string
  readonly screen?: string
  readonly output?: string
}

/** Turns a call's error into a `ToolFailure`, with the output or the screen that the error carries. */
export const withToolFailure = <A, R>(call: Effect.Effect<A, Failure, R>): Effect.Effect<A, ToolFailure, R> =>
  Effect.mapError(call, (error) => {
    if (error instanceof ToolFailure) return error
    const { message, output, screen } = error
    return output ? failureWith(message, "Its output", output) : failureWith(message, "The screen", screen)
  })
