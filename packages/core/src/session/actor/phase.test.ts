import { expect, test } from "vitest"
import { transition } from "./phase.ts"

const status = { exitCode: 1, signal: null }
const stop = { _tag: "StopAsked", by: "stop" }
const restart = { _tag: "StopAsked", by: "restart" }
const exit = { _tag: "ProgramExited", status, sweep: false }
const swept = { _tag: "Swept", survivors: [] }
const drained = { _tag: "Drained" }

test.each([
  ["an exit is drained before it is announced", [exit], { _tag: "Draining", by: "program" }],
  ["nothing is announced while the program runs", [drained, swept], { _tag: "Running" }],
  ["a stop waits for the sweep", [stop, exit, drained], { _tag: "Stopping" }],
  ["a stop waits for the exit", [stop, swept, drained], { _tag: "Stopping" }],
  ["the exit and the sweep come in either order", [stop, swept, exit, drained], { _tag: "Exited", by: "stop", status }],
  ["a supervised exit waits for a sweep", [{ ...exit, sweep: true }, drained], { _tag: "Stopping", by: "program" }],
  ["a program that outlives the sweep runs on", [stop, swept, { _tag: "Survived" }], { _tag: "Running" }],
  ["a stop outranks a restart", [restart, stop, restart, exit, swept], { _tag: "Draining", by: "stop" }],
])("%s", (_, events, expected) => expect(events.reduce(transition, { _tag: "Running" })).toMatchObject(expected))
