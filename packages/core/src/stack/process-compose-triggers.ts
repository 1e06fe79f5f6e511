// What starts a process of process-compose.yaml again: its `schedule` and its `watch`.
import * as Schema from "effect/Schema"
import { optionalKey as key } from "effect/Schema"
import { join } from "node:path"
import type { Timetable } from "../supervisor/spec.ts"
import { cronFields } from "../supervisor/timetable.ts"
import { Count, Flag, Text } from "./decode.ts"

const millisPer: Readonly<Record<string, number>> = { ns: 1e-6, us: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 }

/** Reads a duration as Go writes it, such as `1h30m`. Gives 0 for any other text. */
const millisOf = (text: string): number => {
  const terms = Array.from(text.replace(/[µμ]/g, "u").matchAll(/(\d{1,12}(?:\.\d*)?|\.\d+)([num]?s|m|h)/gy))
  if (terms.reduce((length, [all]) => length + all.length, 0) < text.length) return 0
  return terms.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (millisPer[unit] ?? 0), 0)
}

/** Cron text can start with its time zone, and can be `@every` and a duration. */
const cronParts = (text: string) => {
  const [, zone, cron = ""] = /^(?:(?:CRON_)?TZ=(\S+)\s+)?(.*)$/s.exec(text.trim()) ?? []
  return { zone, cron, every: /^@every\s+(.*)$/s.exec(cron)?.[1] }
}

const Cron = Text.check(
  Schema.makeFilter((text) => millisOf(cronParts(text).every ?? "1s") >= 1, {
    expected: "a duration after @every, such as 30s or 1h30m",
  }),
)

const Interval = Text.check(
  Schema.makeFilter((text) => millisOf(text) >= 1, { expected: "a duration such as 30s or 1h30m" }),
)

export const Schedule = Schema.Struct({
  cron: key(Cron),
  timezone: key(Text),
  interval: key(Interval),
  run_on_start: key(Flag),
  /** Whatever this says, process-compose does not start a process that is still running. */
  max_concurrent: key(Count),
})

/** When a job runs. `cron` wins over `interval`, and with neither it is an ordinary process. */
export const timetableOf = (schedule: typeof Schedule.Type = {}): Timetable | undefined => {
  const atStart = schedule.run_on_start
  if (!schedule.cron) return schedule.interval ? { every: millisOf(schedule.interval), atStart } : undefined
  const { zone, cron, every } = cronParts(schedule.cron)
  if (every !== undefined) return { every: millisOf(every), atStart }
  const timezone = schedule.timezone ?? zone
  return { cron: cronFields(cron), timezone: timezone === "Local" ? undefined : timezone, atStart }
}

export const Watch = Schema.Struct({
  paths: key(
    Schema.Array(Schema.Struct({ path: Text, include: key(Schema.Array(Text)), exclude: key(Schema.Array(Text)) })),
  ),
  cascade: key(Flag),
  disable_default_excludes: key(Flag),
  // These tune process-compose's own watcher.
  debounce: key(Text),
  max_entries: key(Count),
  buffer_size: key(Count),
})

/** What process-compose leaves out beyond what every watch does. A process that writes here would restart itself. */
const defaultExcludes = [
  "{bin,build,dist,result,target,vendor,venv}",
  ".{direnv,gradle,hg,idea,mypy_cache,next,nuxt,pytest_cache,svn,terraform,venv,vscode}",
  "{*.log,*.log.gz,*.swx,*.tmp,#*#}",
]

/** A path as a glob that matches only it. */
const escapedGlob = (path: string): string => path.replace(/[\\*?[\]{}()!]/g, "\\$&")

/** A spec's `watch`. A glob without a slash is for a name at any depth. */
export const watchPatterns = ({ paths = [], disable_default_excludes }: typeof Watch.Type = {}): Array<string> =>
  paths.flatMap(({ path, include = [], exclude = [] }) => {
    const root = escapedGlob(path)
    const under = (glob: string) => join(root, glob.includes("/") ? "" : "**", glob)
    const excluded = disable_default_excludes ? exclude : [...exclude, ...defaultExcludes]
    return [...(include.length > 0 ? include.map(under) : [root]), ...excluded.map((glob) => `!${under(glob)}`)]
  })
