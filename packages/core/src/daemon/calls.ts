// What the daemon's log needs in order to explain a hang: which calls have been running, and for how long.
import * as Cause from "effect/Cause"
import * as Tracer from "effect/Tracer"
import { defaultGraceMs } from "../domain/grace.ts"
import { operations } from "../protocol/operations.ts"
import { formatDuration } from "../text/units.ts"

/** A call that has run for this long is logged. A stop with the default grace takes less, even with survivors. */
const slowMs = defaultGraceMs + 10_000

/** Whether a span is that of an operation which may run long. Such spans are named like `Sessions.wait`. */
const mayRunLong = ({ name }: Tracer.Span) => operations[name.slice(name.indexOf(".") + 1)]?.length === "long"

/** A tracer that follows the services' spans, and a check to run each second that logs each slow one once. */
export const makeCallWatch = (log: (message: string) => void) => {
  const running = new Map<Tracer.Span, { readonly began: number; logged: boolean }>()
  const describe = ({ name, attributes }: Tracer.Span) =>
    attributes.has("target") ? `${name} of "${attributes.get("target")}"` : name

  class WatchedSpan extends Tracer.NativeSpan {
    override end(...[time, exit]: Parameters<Tracer.Span["end"]>): void {
      super.end(time, exit)
      if (running.get(this)?.logged) log(`${describe(this)} has ended`)
      if (exit._tag === "Failure" && Cause.hasDies(exit.cause))
        log(`defect in ${describe(this)}: ${Cause.pretty(exit.cause)}`)
      running.delete(this)
    }
  }

  let checkedAt = performance.now()
  return {
    tracer: Tracer.make({
      span: (options) => {
        const span = new WatchedSpan(options)
        if (!mayRunLong(span)) running.set(span, { began: performance.now(), logged: false })
        return span
      },
    }),
    check: (): void => {
      const now = performance.now()
      if (now - checkedAt > 5000) log(`the daemon was stalled for ${formatDuration(now - checkedAt - 1000)}`)
      checkedAt = now
      for (const [span, call] of running) {
        if (call.logged || now - call.began < slowMs) continue
        call.logged = true
        log(`${describe(span)} has been running for ${formatDuration(now - call.began)}`)
      }
    },
  }
}
