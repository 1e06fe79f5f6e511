import { expect, test } from "vitest"
import { makeHandover } from "./handover.ts"

test.each([0, 2000, Infinity])("the next daemon finds a stop's grace of %d", (grace) => {
  const notes = new Map()
  const note = (key, value) => notes.set(key, JSON.parse(JSON.stringify(value)))
  makeHandover(undefined, undefined, () => ({ note })).noteStop({ purpose: "stop", grace })
  expect(makeHandover(undefined, { notes }, () => undefined).stop).toEqual({ purpose: "stop", grace })
})
