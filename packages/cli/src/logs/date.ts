const datePattern = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/

/** Reads an ISO 8601 date, with or without a time. Without a zone, it is in the machine's. */
export const parseDate = (text: string): Date | undefined => {
  const [, day, time = "00:00", zone = ""] = datePattern.exec(text.trim().toUpperCase()) ?? []
  // `Date` would take 30 February for a day in March.
  if (day === undefined || !new Date(day).toJSON()?.startsWith(day)) return undefined
  const date = new Date(`${day}T${time}${zone}`)
  return Number.isNaN(date.getTime()) ? undefined : date
}
