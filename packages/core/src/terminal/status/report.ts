import { commandOf, type Sequence } from "../parser/tokenizer.ts"

export const states = ["idle", "working", "blocked", "done", "error"] as const
export const kinds = ["permission", "question", "auth"] as const

/** What a program says it is doing. */
export interface Status {
  readonly state: (typeof states)[number]
  /** What a blocked program needs. */
  readonly kind: (typeof kinds)[number] | null
  readonly message: string | null
  /** From 0 to 100. */
  readonly progress: number | null
  readonly source: "report"
}

/** A change to the program's status records. An `id` is a path with `/` between its parts; the root's is empty. */
export type Report =
  | { readonly type: "set"; readonly id: string; readonly status: Status }
  | { readonly type: "clear"; readonly id: string }
  /** A shell has shown its prompt, so whatever it ran has ended. */
  | { readonly type: "prompt" }

/** The number of the Program Status Protocol's OSC string. This follows its revision 0.4. */
export const statusCode = 7501

/** The answer to a program that asks whether its reports are understood. */
export const statusSupport = `${statusCode};?:states=idle,working,done,blocked,error:kinds=${kinds.join(",")}`

/** The id of the record for a progress bar (OSC 9;4). It is not a valid id in the protocol, so it cannot collide. */
export const progressBarId = "#bar"

const maxSequenceBytes = 4096
const maxKeyLength = 16
const maxTextBytes = { msg: 2048, title: 192 }
const maxIdLength = 128
const idPattern = /^[\w.+-]{1,32}(?:\/[\w.+-]{1,32}){0,7}$/
const pairPattern = /^\s*([a-z]+)\s*=\s*([\w.,+/=-]*)\s*$/
const base64Pattern = /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}(?:==)?|[A-Za-z\d+/]{3}=?)?$/

const percentOf = (text = "") => (/^\d{1,3}$/.test(text) && Number(text) <= 100 ? Number(text) : null)

/**
 * Decodes a text value. Undefined unless the value is base64 of UTF-8 that is short enough and has no control
 * characters.
 */
const decodeText = (encoded: string, maxBytes: number): string | undefined => {
  if (!base64Pattern.test(encoded)) return undefined
  const bytes = Buffer.from(encoded, "base64")
  const text = bytes.toString()
  return bytes.length <= maxBytes && bytes.equals(Buffer.from(text)) && !/\p{Cc}/u.test(text) ? text : undefined
}

/** A malformed pair is skipped, and the last of a key wins. Bad text or a broken limit drops the whole report. */
const readStatus = (body: string): Report | undefined => {
  const values = new Map<string, string>()
  for (const pair of body.split(":")) {
    const [, key, given = ""] = pairPattern.exec(pair) ?? []
    if (key === undefined) continue
    const value = key === "msg" || key === "title" ? decodeText(given, maxTextBytes[key]) : given
    if (value === undefined || key.length > maxKeyLength) return undefined
    values.set(key, value)
  }
  const id = values.get("id") ?? ""
  if (values.has("id") && (id.length > maxIdLength || !idPattern.test(id))) return undefined
  if (values.get("state") === "clear") return { type: "clear", id }
  const state = states.find((known) => known === values.get("state"))
  if (!state) return undefined
  const status = {
    state,
    kind: (state === "blocked" && kinds.find((known) => known === values.get("kind"))) || null,
    message: values.get("msg") || values.get("title") || null,
    progress: state === "working" || state === "blocked" ? percentOf(values.get("progress")) : null,
    source: "report",
  } as const
  return { type: "set", id, status }
}

/** ConEmu's progress bar: 0 removes it, 1 sets it, 2 is an error, 3 has no figure, and 4 is a pause or a warning. */
const readProgressBar = (body: string): Report | undefined => {
  const [, mode, figure] = /^4;([0-4])(?:;(\d*))?;?$/.exec(body) ?? []
  if (mode === undefined) return undefined
  if (mode === "0") return { type: "clear", id: progressBarId }
  const progress = mode === "2" || mode === "3" || !figure ? null : Math.min(Number(figure), 100)
  const state = mode === "2" ? "error" : "working"
  return { type: "set", id: progressBarId, status: { state, kind: null, message: null, progress, source: "report" } }
}

/** What an OSC string says of the program's status, if it says anything. */
export const reportOf = (osc: Sequence): Report | undefined => {
  if (osc.end - osc.start > maxSequenceBytes) return undefined
  const { code, text } = commandOf(osc)
  if (code === statusCode) return readStatus(text)
  if (code === 9) return readProgressBar(text)
  return code === 133 && /^A(?:;|$)/.test(text) ? { type: "prompt" } : undefined
}
