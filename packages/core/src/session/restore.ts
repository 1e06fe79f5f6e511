import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import type { Size } from "../domain/basics.ts"
import type { Info } from "../domain/info.ts"
import type { SessionLog } from "../store/session-log.ts"
import { bufferBytes, ByteRing } from "./byte-ring.ts"
import { drawFor } from "./draw.ts"
import type { SessionState } from "./state.ts"

/** A whole buffer of ordinary output is drawn in a small part of this. What is left then is kept but not drawn. */
const drawingMs = 3000

/** What a stored session is to a new daemon. One that was still running ended when its terminal was hung up. */
export const restoredInfo = (info: Info, lastActive: number): Info => {
  const crashed = info.status === "running"
  const settled = info.state === null || ["completed", "stopped", "failed"].includes(info.state)
  const evidence = "the daemon died while it was running"
  return {
    ...info,
    viewers: 0,
    endedBy: info.endedBy === "restart" ? "stop" : info.endedBy,
    ...(settled ? {} : { state: crashed ? "failed" : "stopped", why: "the daemon that supervised it has ended" }),
    ...(crashed && {
      status: "exited",
      exitCode: 129,
      signal: "SIGHUP",
      endedAt: lastActive,
      endedBy: "daemon-crash",
      attention: { reason: "crashed", evidence },
    }),
  }
}

/** Rebuilds the buffer and the screen of a stored session from the end of its log. */
export const restoreOutput = (state: SessionState, log: SessionLog | undefined): void => {
  const { screen, info } = state
  const { onAlert } = state
  state.onAlert = () => {}
  let ring = new ByteRing()
  let size: Size = info
  const deadline = performance.now() + drawingMs
  for (const entry of log?.tail(bufferBytes) ?? []) {
    const { record, offset } = entry
    if (offset !== ring.end) {
      ring = new ByteRing(offset)
      state.runStart = offset
    }
    if (entry.cols !== size.cols || entry.rows !== size.rows) screen.resize((size = entry))
    if (record._tag === "Start") {
      state.runStart = offset
      if (record.run > 1) screen.markRestart("restarted")
    } else if (record._tag === "Output") {
      ring.append(record.data)
      const millis = deadline - performance.now()
      if (millis > 0) drawFor(millis, screen, size, record.data)
    }
  }
  screen.resize(info)
  state.onAlert = onAlert
  Effect.runSync(Ref.set(state.buffer, ring))
  const status = { exitCode: info.exitCode ?? 1, signal: info.signal }
  state.timeline.add({
    offset: ring.end,
    record: { _tag: "Exit", time: info.endedAt ?? 0, exitCode: status.exitCode },
    status,
  })
}
