import type { Usage } from "@ptyard/core"
import type { Input } from "../tty/input.ts"
import { onFilterInput, onListInput } from "./browse.ts"
import { onConfirmInput, onHelpInput, onResultsInput } from "./dialogs.ts"
import { onSessionEvent, withSessions } from "./events.ts"
import { enter, removedReason, show } from "./focus.ts"
import { onFormInput } from "./forms.ts"
import { historyFromLog, historyFromScreen, onHistoryInput } from "./history.ts"
import { actionOf, contextOf, listActionOf } from "./keymap.ts"
import { contains, layoutOf, selectedPane } from "./layout.ts"
import { type Answer, type Message, sendRequest, type Step } from "./messages.ts"
import { discardInput, type History, listMode, type Load, type Model, sessionOf, showNotice, warn } from "./model.ts"
import { onPaletteInput } from "./palette.ts"
import { addPane, dragBorder } from "./panes.ts"
import { isSecondClick } from "./selection.ts"
import { closeShell, isExitedShell } from "./shells.ts"
import { normalize } from "./normalize.ts"
import { typingOf } from "./targets.ts"
import { onDiscardedInput, onTypingInput } from "./typing.ts"
import { changeWorkspace, keyOf } from "./workspaces.ts"

/** The keymap contexts in which Alt with a key means something: to a program, or in a field. */
const takesAlt = new Set(["typing", "prompt", "palette", "form", "resize"])

const onInputs = (model: Model, inputs: ReadonlyArray<Input>): Step =>
  inputs.reduce<Step>(
    ([current, ...before], input) => {
      const [next, ...commands] = onInput(current, input)
      return [next, ...before, ...commands]
    },
    [model],
  )

/** Whether a key takes a person from the history to where they will paste what they have copied, or pastes it here. */
const leavesHistory = ({ settings }: Model, { editing, back }: History, input: Input) =>
  !editing &&
  back.kind !== "results" &&
  actionOf("history", input) === undefined &&
  /^(?:paste|nextPane|pane[A-Z]\w+)$/.test(listActionOf(input, settings.keys) ?? "")

const onInput = (model: Model, input: Input): Step => {
  const { mode } = model
  // In the other contexts, what reads as Alt-f was a quick Esc and then f.
  const after = input.kind === "key" && !takesAlt.has(contextOf(model)) && /^\x1b([bf])$/.exec(input.raw)?.[1]
  if (after) {
    return onInputs(model, [
      { kind: "key", name: "Esc", raw: "\x1b" },
      { kind: "key", name: after, raw: after },
    ])
  }
  const dragging =
    input.kind === "mouse" && (mode.kind === "list" || mode.kind === "typing") && dragBorder(model, input)
  if (dragging) return [dragging]
  switch (mode.kind) {
    case "palette":
      return onPaletteInput(model, mode, input)
    case "list":
      return onListInput(model, input)
    case "filter":
      return onFilterInput(model, input)
    case "typing":
      return onTypingInput(model, mode, input)
    case "discarding":
      return onDiscardedInput(model, mode, input)
    case "history": {
      const box = selectedPane(model)?.box ?? layoutOf(model).main
      const away = input.kind === "mouse" && input.action === "press" && !contains(box, input)
      return away || leavesHistory(model, mode, input)
        ? onListInput({ ...model, mode: listMode }, input)
        : onHistoryInput(model, mode, input)
    }
    case "form":
      return onFormInput(model, mode, input)
    case "confirm":
      return onConfirmInput(model, mode.command, input)
    case "help":
      return onHelpInput(model, mode, input)
    case "results":
      return onResultsInput(model, mode, input)
  }
}

/**
 * Starts timing how long a person looks at the selected session. Only a key or a click shows that somebody is there: a
 * dashboard left open overnight has seen nothing.
 */
const startLooking = (model: Model): Model => {
  const inSight = ["list", "typing", "history"].includes(model.mode.kind)
  return { ...model, lookingSince: inSight ? (model.lookingSince ?? model.now) : undefined }
}

/** Makes the session that is typed into be fitted again. So of several dashboards, the one in use decides the size. */
const claimSize = (model: Model): Model => {
  const { mode, fitted } = model
  return mode.kind === "typing" ? { ...model, fitted: new Map([...fitted].filter(([id]) => id !== mode.id)) } : model
}

const loadOf = (model: Model, usage: Usage): Load => {
  const last = model.loads.get(usage.id)
  // The total falls when a process leaves the tree.
  const spent = Math.max(0, usage.cpuMs - (last?.cpuMs ?? 0))
  return {
    ...usage,
    at: model.now,
    cpu: last && model.now > last.at ? (100 * spent) / (model.now - last.at) : undefined,
  }
}

const onAnswer = ({ afterAnswer, ...rest }: Model, answer: Answer): Step => {
  const model = { ...rest, afterAnswer: undefined }
  const { mode } = model
  // The mode that sent the request is gone, and the answer must not give the keyboard to anything else.
  if (mode.kind === "discarding") return [model]
  switch (answer.kind) {
    case "accepted": {
      // Events arrive in order and this answer may be stale, so the answer never replaces a session that events have
      // listed.
      const known =
        sessionOf(model, answer.info.id) === undefined
          ? withSessions(model, [...(model.sessions ?? []), answer.info])
          : model
      const { id, args } = answer.info
      const isNew = mode.kind === "form" && mode.purpose === "new"
      // The pane that was to be split may have gone meanwhile, and the new session may have taken its place.
      const splits = afterAnswer?.axis && known.selected !== id && sessionOf(known, known.selected)
      const withPane = splits ? addPane(known, afterAnswer.axis, id) : known
      // A shell that is given no arguments is started as a login shell, and is there to be typed into.
      return enter(show(withPane, id), afterAnswer?.route ?? (isNew && `${args}` === "-l" ? "typing" : undefined))
    }
    case "refused":
      // The keys that waited for the answer are dropped, so the rest of their line must be too.
      if (mode.kind === "typing" || afterAnswer)
        return [discardInput(model, answer.reason, afterAnswer?.route ?? "typing")]
      return [
        mode.kind === "form"
          ? { ...model, mode: { ...mode, error: answer.reason } }
          : showNotice(model, answer.reason, true),
      ]
    case "history": {
      const pane = selectedPane(model)
      if (pane?.info.id !== answer.id) return [discardInput(model, removedReason)]
      const [first] = answer.replay
      const isForMouse = first?.kind === "mouse" && first.action === "press"
      const history = { ...historyFromScreen(model, answer.id, answer.screen, pane.body, answer.commands), isForMouse }
      return onInputs({ ...model, mode: history }, answer.replay)
    }
    case "log": {
      const shown = show(model, answer.id)
      const body = selectedPane(shown)?.body
      if (body === undefined || mode.kind !== "results") return [model]
      return [{ ...shown, mode: historyFromLog(shown, answer.id, answer.lines, answer.at, mode.query, body) }]
    }
  }
}

/**
 * Handles keys that may not have arrived. If the person is still typing into that session, typing stops, since what
 * follows a gap could mean something else. Otherwise the person only gets a warning.
 */
const onTypingLost = (model: Model, id: string, message: string): Model => {
  const text = `${sessionOf(model, id)?.name ?? "A removed session"}: ${message}`
  if (typingOf(model.mode)?.id === id) return discardInput(model, text, "typing")
  return warn(model.entered?.id === id ? { ...model, entered: undefined } : model, text)
}

const onMessage = (model: Model, message: Message): Step => {
  switch (message.kind) {
    case "input": {
      const { input } = message
      const isPress = input.kind === "mouse" && input.action === "press"
      if (!isPress && input.kind !== "key") return onInput(model, input)
      const click = isPress ? { x: input.x, y: input.y, at: model.now } : undefined
      const counted = isPress && isSecondClick(model, input) ? { ...input, isSecond: true } : input
      const warnings = model.mode.kind === "list" ? [] : model.warnings
      const [next, ...commands] = onInput({ ...model, notice: undefined, warnings, click }, counted)
      return [claimSize(startLooking(next)), ...commands]
    }
    case "tick":
      return [model.notice !== undefined && model.notice.until <= model.now ? { ...model, notice: undefined } : model]
    case "attach-ended": {
      if (message.info && isExitedShell(message.info)) return closeShell(model, message.id)
      const reason = message.error ?? `${sessionOf(model, message.id)?.name ?? "That session"} has ended.`
      return [discardInput(model, reason, "attached")]
    }
    case "typing-lost":
      return [onTypingLost(model, message.id, message.message)]
    case "detached":
      return [{ ...model, detachedFrom: "attached" }]
    case "window":
      return [{ ...model, window: message.size }]
    case "event":
      return onSessionEvent(model, message.event)
    case "lost":
      return [{ ...model, connectionError: message.reason, loads: new Map() }]
    case "hosts":
      return [{ ...model, hosts: message.hosts }]
    case "workspaces": {
      const branches = message.workspaces.map((each) => [keyOf(each), each.branch] as const)
      return [{ ...model, branches: new Map([...model.branches, ...branches]) }]
    }
    case "copied":
      return [showNotice(model, message.notice), { kind: "copy", text: message.text }]
    case "usage":
      return [{ ...model, loads: new Map(message.usage.map((usage) => [usage.id, loadOf(model, usage)])) }]
    case "screen": {
      const { id, screen } = message
      const next = { ...model, screens: new Map(model.screens).set(id, screen) }
      if (screen.copied === undefined || id !== model.selected) return [next]
      const text = Buffer.from(screen.copied, "base64").toString()
      return [
        showNotice(next, `${sessionOf(model, id)?.name} has copied text to the clipboard.`),
        { kind: "copy", text },
      ]
    }
    case "stack-offer":
      return [{ ...model, stackOffer: message.text }]
    case "stack-started": {
      // A stack file that is written while the dashboard is open makes a workspace of a folder that was in the default one.
      const follows = model.workspace?.folder === null && model.mode.kind === "list" && !model.busy
      return [follows ? changeWorkspace(model, message.workspace) : model]
    }
    case "notice":
      return [showNotice(model, message.text, message.bad)]
    case "warning":
      return [warn(model, message.text)]
    case "retract":
      return [model.notice?.text === message.text ? { ...model, notice: undefined } : model]
    case "hits": {
      const { mode } = model
      const results = mode.kind === "history" ? mode.back : mode
      if (results.kind !== "results") return [model]
      const { hits, total, done } = message
      const back = { ...results, hits: [...results.hits, ...hits], total: results.total + total, searching: !done }
      const [hit] = back.hits
      if (mode.kind === "results" && mode.opensFirst && hit)
        return sendRequest({ ...model, mode: { ...back, opensFirst: false } }, { kind: "read-log", hit })
      return [{ ...model, mode: mode.kind === "history" ? { ...mode, back } : back }]
    }
    default:
      return onAnswer({ ...model, busy: false }, message)
  }
}

/** The whole behaviour of the dashboard: what a message that arrives at `now` changes, and what must be done. */
export const update = (before: Model, message: Message, now: number, wallTime: number): Step => {
  const [changed, ...commands] = onMessage({ ...before, now, wallTime }, message)
  const copied = commands.findLast((command) => command.kind === "copy")?.text ?? changed.copied
  const [model, ...more] = normalize(before, { ...changed, copied })
  return [model, ...commands, ...more]
}
