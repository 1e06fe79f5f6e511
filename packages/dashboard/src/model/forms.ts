import type { CreateRequest, Info, Size } from "@ptyard/core"
import { maxDimension } from "@ptyard/core/internal/terminal"
import { didYouMean, parseSize } from "@ptyard/core/internal/text"
import type { Input } from "../tty/input.ts"
import { programOf } from "./command-line.ts"
import { edit, field, maxFieldLength } from "./field.ts"
import { actionOf } from "./keymap.ts"
import { areasOf, formatSize, layoutOf, nearestSize, selectedPane, sizeIn } from "./layout.ts"
import { sendRequest, type Step } from "./messages.ts"
import { type Form, listMode, type Model, sessionOf, type WorkspaceRef } from "./model.ts"
import { isIn, targetWorkspace } from "./workspaces.ts"

const formField = (label: string, placeholder: string, value = "") => ({ label, placeholder, ...field(value) })

const form = (purpose: Form["purpose"], id: string, fields: Form["fields"]): Form => ({
  kind: "form",
  purpose,
  id,
  fields,
  focus: 0,
  error: undefined,
})

const sizeField = (size: Size) => ({ ...formField("Size", "columns x rows", formatSize(size)), fresh: true })

/** Where a session starts if the form names no folder, in words. */
const defaultFolderOf = ({ settings }: Model, workspace: WorkspaceRef | undefined, host: string | undefined) => {
  const isRemote = (host ?? settings.host) !== undefined
  if (!isRemote && (!workspace || workspace.folder === settings.opensOn?.folder)) return "this folder"
  return workspace?.folder ?? (isRemote ? "home, on the host" : "home")
}

export const newForm = (model: Model): Form => {
  const workspace = targetWorkspace(model)
  const host = workspace?.host ?? (model.hosts.find(({ state }) => state === "up") ?? model.hosts[0])?.host
  return form("new", "", [
    formField("Command", "your shell"),
    formField("Name", "from the command"),
    formField("Folder", defaultFolderOf(model, workspace, host)),
    ...(model.hosts.length > 0
      ? [{ ...formField("Host", model.hosts.map((each) => each.host).join(", "), host), fresh: true }]
      : []),
  ])
}

export const renameForm = (info: Info): Form => form("rename", info.id, [formField("Name", "", info.name)])
export const resizeForm = (info: Info): Form => form("resize", info.id, [sizeField(info)])
export const grepForm = (query = ""): Form => form("grep", "", [{ ...formField("Text", "", query), fresh: true }])

const refuse = (model: Model, current: Form, error: string): Step => [{ ...model, mode: { ...current, error } }]

const unusedName = (model: Model, workspace: WorkspaceRef | undefined, base: string): string => {
  const taken = new Set(model.sessions?.flatMap((info) => (isIn(workspace, info) ? info.name : [])))
  let name = base
  for (let count = 2; taken.has(name); count++) name = `${base}-${count}`
  return name
}

const create = (model: Model, current: Form): Step => {
  const [line = "", name, folder, host] = current.fields.map(({ value }) => value.trim())
  const hosts = model.hosts.map((each) => each.host)
  if (host !== undefined && !hosts.includes(host))
    return refuse(model, current, `no host "${host}"${didYouMean(host, hosts)}`)
  const { label, ...program } = programOf(line)
  // The list appears with the first session, so the pane will be narrower than the empty window is now.
  const { main } = areasOf(model, false)
  const target = targetWorkspace(model)
  const workspace = target?.host === host ? target : undefined
  const request: CreateRequest = {
    ...program,
    ...(host !== undefined && { host }),
    name: name || (label === undefined ? undefined : unusedName(model, folder ? undefined : workspace, label)),
    cwd: folder?.replace(/^~(?=\/|$)/, () => model.settings.home) || undefined,
    size: sizeIn(main),
    autoSize: true,
  }
  return sendRequest(model, { kind: "create", request, ...(workspace && { workspace }) })
}

const submit = (model: Model, current: Form): Step => {
  const { id, purpose, fields } = current
  const value = fields[0]?.value ?? ""
  const cut = fields.find(({ wasCut }) => wasCut)
  if (cut)
    return refuse(model, current, `${cut.label} takes ${maxFieldLength} characters, and was cut; clear it with Ctrl-U`)
  switch (purpose) {
    case "new":
      return create(model, current)
    case "rename":
      return sendRequest(model, { kind: "rename", id, name: value.trim() })
    case "resize": {
      const size = parseSize(value)
      if (size === undefined)
        return refuse(model, current, `"${value}" is not a size; give columns and rows, as in 120x40`)
      if (formatSize(size) !== formatSize(nearestSize(size)))
        return refuse(model, current, `a size goes from 2x1 to ${maxDimension}x${maxDimension}`)
      return sendRequest(model, { kind: "resize", id, size, autoSize: false })
    }
    case "grep":
      if (value === "") return refuse(model, current, "type the text to search for")
      return [
        { ...model, mode: { kind: "results", query: value, hits: [], total: 0, searching: true, cursor: 0, top: 0 } },
        { kind: "search", query: value, ids: model.sessions?.map((info) => info.id) ?? [] },
      ]
  }
}

export const onFormInput = (model: Model, current: Form, input: Input): Step => {
  const { id, fields, focus } = current
  const to = (changes: Partial<Form>): Step => [{ ...model, mode: { ...current, ...changes } }]
  const nudge = (cols: number, rows: number): Step => {
    const size = parseSize(fields[0]?.value ?? "") ?? sessionOf(model, id)
    if (size === undefined) return [model]
    const next = nearestSize({ cols: size.cols + cols, rows: size.rows + rows })
    return to({ fields: [sizeField(next)], error: undefined })
  }
  switch (current.purpose === "resize" ? actionOf("resize", input) : actionOf("form", input)) {
    case "submit":
      return submit(model, current)
    case "cancel":
      return [{ ...model, mode: listMode }]
    case "next":
      return to({ focus: (focus + 1) % fields.length })
    case "previous":
      return to({ focus: (focus + fields.length - 1) % fields.length })
    case "fit":
      return sendRequest(model, {
        kind: "resize",
        id,
        size: sizeIn(selectedPane(model)?.box ?? layoutOf(model).main),
        autoSize: true,
      })
    case "narrower":
      return nudge(-1, 0)
    case "wider":
      return nudge(1, 0)
    case "shorter":
      return nudge(0, -1)
    case "taller":
      return nudge(0, 1)
    case undefined:
      return to({ fields: fields.map((each, index) => (index === focus ? { ...each, ...edit(each, input) } : each)) })
  }
}
