import type { Attention } from "../domain/info.ts"
import type { Ending } from "./phase.ts"
import type { SessionState } from "./state.ts"

/** Decides when a session needs a person. */
export const makeAttention = (state: SessionState) => {
  let alert: Attention | undefined
  state.onAlert = (notification) => (alert = { reason: "bell", evidence: notification ?? "rang the bell" })
  const clear = () => {
    if (state.info.attention) state.setInfo({ attention: null })
  }
  return {
    /** After each batch of output, before anyone is told of it. */
    onOutput: () => {
      if (alert && !state.info.attention && state.info.viewers === 0) state.publish({ attention: alert })
      alert = undefined
    },
    onTyped: clear,
    onSeen: clear,
    after: ({ by, status }: Ending): Attention | null => {
      if (by !== "program" || state.info.viewers > 0) return null
      const evidence = status.signal ? `killed by ${status.signal}` : `exited with code ${status.exitCode}`
      return { reason: status.exitCode === 0 ? "finished" : "crashed", evidence }
    },
  }
}
