// The sessions' figures, for Prometheus.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Metric from "effect/Metric"
import * as PrometheusMetrics from "effect/observability/PrometheusMetrics"
import { type Info, ProcessState, type Usage } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"

export const metricsContentType = "text/plain; version=0.0.4; charset=utf-8"

const descriptions = {
  running: "1 if the session's program runs, and else 0.",
  state: "1 for the state that a supervised process is in, and 0 for each other state.",
  restarts_total: "How often the session's program has been restarted.",
  cpu_seconds_total: "The CPU time of the running program and its descendants.",
  memory_bytes: "The resident memory of the running program and its descendants.",
}

const record = (info: Info, usage: Usage | undefined, context: Context.Context<never>) => {
  const { id, name, workspace, stack, host, status, state, restarts } = info
  const labels = { id, name, workspace, ...(stack !== null && { stack }), ...(host !== undefined && { host }) }
  const set = (key: keyof typeof descriptions, value: number, more = {}) => {
    const options = { description: descriptions[key], attributes: { ...labels, ...more } }
    const metric = key.endsWith("_total") ? Metric.counter(key, options) : Metric.gauge(key, options)
    metric.updateUnsafe(value, context)
  }
  set("running", Number(status === "running"))
  set("restarts_total", restarts)
  if (state !== null) for (const each of ProcessState.literals) set("state", Number(each === state), { state: each })
  if (!usage) return
  set("cpu_seconds_total", usage.cpuMs / 1000)
  set("memory_bytes", usage.memoryBytes)
}

/** The text of one scrape. Each scrape has a registry of its own, so a session that is removed leaves no series. */
export const readMetrics = Effect.fnUntraced(function* (sessions: SessionsApi) {
  const usage = new Map((yield* sessions.usage()).map((each) => [each.id, each]))
  const context = Context.make(Metric.MetricRegistry, new Map())
  for (const info of yield* sessions.list()) record(info, usage.get(info.id), context)
  return PrometheusMetrics.formatUnsafe(context, { prefix: "ptyard_session" })
})
