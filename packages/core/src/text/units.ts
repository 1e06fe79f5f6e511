import type { Size } from "../terminal/types.ts"

const millisPer = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 }

/** Reads `500ms`, `2s`, `1.5m` or `1h` as milliseconds. A bare number is not a duration. */
export const parseDuration = (text: string): number | undefined => {
  const [, amount, unit] = /^(\d{1,12}(?:\.\d{1,12})?)(ms|s|m|h)$/.exec(text.trim()) ?? []
  // The pattern admits no other unit.
  return unit === undefined ? undefined : Number(amount) * millisPer[unit as keyof typeof millisPer]
}

/** The error message for text that `parseDuration` refuses. */
export const notADuration = (text: string): string =>
  `"${text}" is not a duration; give a number and a unit (ms, s, m or h), as in 500ms or 2s`

/** Writes milliseconds in at most two units: `250ms`, `1.5s`, `3m20s`, `2h5m`, `3d4h`. */
export const formatDuration = (millis: number): string => {
  if (millis === Infinity) return "an endless time"
  if (millis < 1000) return `${Math.max(0, Math.round(millis))}ms`
  if (millis < 60_000) return `${Math.floor(millis / 100) / 10}s`
  const pair = (count: number, per: number, large: string, small: string) =>
    `${Math.floor(count / per)}${large}${count % per === 0 ? "" : `${count % per}${small}`}`
  if (millis < 3_600_000) return pair(Math.floor(millis / 1000), 60, "m", "s")
  if (millis < 86_400_000) return pair(Math.floor(millis / 60_000), 60, "h", "m")
  return pair(Math.floor(millis / 3_600_000), 24, "d", "h")
}

/** Reads `120x40`, columns first. It does not check the range. */
export const parseSize = (text: string): Size | undefined => {
  const [, cols, rows] = /^(\d{1,9})[xX×](\d{1,9})$/.exec(text.trim()) ?? []
  return cols === undefined ? undefined : { cols: Number(cols), rows: Number(rows) }
}

/** Reads `500MiB`, `1.5GiB` or `64KiB`. `500M` is the same, and `500MB` counts in thousands. */
export const parseBytes = (text: string): number | undefined => {
  const [, amount, prefix, suffix] = /^(\d{1,9}(?:\.\d{1,9})?) ?([kmg])(ib|b|)$/.exec(text.trim().toLowerCase()) ?? []
  if (prefix === undefined) return undefined
  const power = "kmg".indexOf(prefix) + 1
  return Math.round(Number(amount) * (suffix === "b" ? 1000 : 1024) ** power)
}

/** Writes bytes as `64KiB`, `500MiB` or `1.5GiB`. */
export const formatBytes = (bytes: number): string => {
  if (bytes >= 2 ** 30) return `${Math.round((10 * bytes) / 2 ** 30) / 10}GiB`
  return bytes >= 2 ** 20 ? `${Math.round(bytes / 2 ** 20)}MiB` : `${Math.round(bytes / 2 ** 10)}KiB`
}
