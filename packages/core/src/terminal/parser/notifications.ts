import { shortText } from "../emulator/settings.ts"
import { commandOf, type Sequence } from "./tokenizer.ts"

const joined = (title: string, body: string) => shortText([title, body].filter(Boolean).join(": "))

/** Reads desktop notifications out of OSC strings: iTerm2's 9, kitty's 99, which may come in parts, and rxvt's 777. */
export const makeNotificationReader = (): ((osc: Sequence) => string | undefined) => {
  let draft = { id: "", title: "", body: "" }

  const kitty = (text: string) => {
    const [, metadata = "", payload = ""] = /^([^;]*);?(.*)$/s.exec(text) ?? []
    const key = (name: string) => new RegExp(`(?:^|:)${name}=([^:]*)`).exec(metadata)?.[1]
    const id = shortText(key("i") ?? "")
    const part = key("p") ?? "title"
    if (part === "close") return undefined
    if (id !== draft.id) draft = { id, title: "", body: "" }
    if (part === "title" || part === "body") {
      draft[part] = shortText(draft[part] + (key("e") === "1" ? Buffer.from(payload, "base64").toString() : payload))
    }
    if (key("d") === "0") return undefined
    const { title, body } = draft
    draft = { id: "", title: "", body: "" }
    return joined(title, body) || undefined
  }

  return (osc) => {
    const { code, text } = commandOf(osc)
    // ConEmu's commands share the number 9: `9;4;…` is progress and `9;9;…` the working folder.
    if (code === 9) return /^(?:[1-9]|1[0-2])(?:;|$)/.test(text) ? undefined : shortText(text) || undefined
    if (code === 99) return kitty(text)
    const notify = code === 777 ? /^notify;([^;]*);?(.*)$/s.exec(text) : null
    return notify ? joined(notify[1]!, notify[2]!) : undefined
  }
}
