// One session's socket. Input either all arrives, once, or `onInputUncertain` says that some may not have.
import type { Size } from "@ptyard/core"
import type { ClientControl, ServerControl } from "@ptyard/core/internal/browser"
import { openSocket } from "./api.ts"
import { makeWatchdog, silenceSeconds } from "./watchdog.ts"

const retryMs = 1000
/** A paste goes in pieces, since a message holds at most 1 MiB. */
const pieceBytes = 16 * 1024

interface LinkEvents {
  size(): Size
  /** A snapshot of this size follows. */
  onScreen(size: Size): void
  /** The snapshot's last frame has been given to `onOutput`. */
  onScreenEnd(): void
  onOutput(text: string, drawn: () => void): void
  /** Why there is no connection; empty when there is one again. */
  onConnectionError(why: string): void
  onInputUncertain(): void
  /** The server has no more to send. */
  onOver(): void
}

/** Each session's latest link. `client` is its name at the server, where a new socket of that name ends the old one. */
const latest = new Map<string, { readonly client: string; giveUp(): void }>()

export const openLink = (id: string, events: LinkEvents) => {
  const client = latest.get(id)?.client ?? crypto.getRandomValues(new Uint32Array(4)).join("-")
  latest.get(id)?.giveUp()
  let state: "opening" | "open" | "lost" | "over" = "opening"
  let socket: ReturnType<typeof openSocket> | undefined
  let retry: ReturnType<typeof setTimeout> | undefined
  /** The terminal has gone, and the socket stays only until its last input is acknowledged. */
  let isClosing = false
  /** The size that the server has been told, and how many frames of a snapshot are still to come. */
  let toldSize = ""
  let snapshotFrames = 0
  /** What is typed while the first socket opens. */
  const queuedInput: Array<Uint8Array<ArrayBuffer>> = []
  let [sent, typed] = [0, 0]

  const sendNote = (note: ClientControl) => socket?.send(JSON.stringify(note))

  const hasUnconfirmedInput = () => queuedInput.length > 0 || sent > typed

  /** Times unacknowledged input. A link can fail in one direction alone, so output proves nothing. */
  const stall = makeWatchdog(silenceSeconds, () => socket?.end("input does not get through"))

  const tellSize = () => {
    if (state !== "open" || isClosing) return
    const size = events.size()
    if (JSON.stringify(size) !== toldSize) sendNote({ size })
    toldSize = JSON.stringify(size)
  }

  const dispose = () => {
    clearTimeout(retry)
    stall.stop()
    socket?.close()
    latest.set(id, { client, giveUp: () => {} })
    if (hasUnconfirmedInput()) events.onInputUncertain()
  }

  const send = (bytes: Uint8Array<ArrayBuffer>) => {
    for (let at = 0; at < bytes.length; at += pieceBytes) socket?.send(bytes.subarray(at, at + pieceBytes))
    sent += bytes.length
    if (!stall.isRunning()) stall.restart()
  }

  const onNote = (note: ServerControl) => {
    if (note.typed !== undefined && note.typed > typed) {
      typed = note.typed
      if (sent > typed) stall.restart()
      else stall.stop()
    }
    if (note.screen) {
      state = "open"
      // The window may have changed while the socket was opening.
      tellSize()
      queuedInput.splice(0).forEach(send)
    }
    if (isClosing && !hasUnconfirmedInput()) dispose()
    if (isClosing || !note.screen) return
    snapshotFrames = note.frames ?? 0
    events.onScreen(note.screen)
    events.onConnectionError("")
  }

  const onEnd = (why: string) => {
    if (isClosing) return dispose()
    const isInputUncertain = hasUnconfirmedInput()
    queuedInput.length = 0
    sent = 0
    typed = 0
    stall.stop()
    state = why === "" ? "over" : "lost"
    if (why === "") return events.onOver()
    events.onConnectionError(why)
    if (isInputUncertain) events.onInputUncertain()
    retry = setTimeout(connect, retryMs)
  }

  const connect = () => {
    const { cols, rows } = events.size()
    toldSize = JSON.stringify({ cols, rows })
    let [received, drawn] = [0, 0]
    const onMessage = (data: string | ArrayBuffer) => {
      if (typeof data !== "string") return onNote(JSON.parse(new TextDecoder().decode(data.slice(1))))
      if (isClosing) return
      received++
      events.onOutput(data, () => {
        drawn++
        // Small frames are acknowledged together.
        if ((drawn === received || data.length > 1000) && socket === thisSocket) sendNote({ drawn })
      })
      if (--snapshotFrames === 0) events.onScreenEnd()
    }
    const thisSocket = openSocket(
      `pty/${id}/connect`,
      { client, cols: `${cols}`, rows: `${rows}` },
      { onMessage, onEnd },
    )
    socket = thisSocket
  }
  connect()

  return {
    /** Sends input, or queues it while the socket opens. Returns false if the input was dropped. */
    type: (bytes: Uint8Array<ArrayBuffer>): boolean => {
      if (state === "opening") queuedInput.push(bytes)
      else if (state === "open") send(bytes)
      return state === "opening" || state === "open"
    },
    /** Gives the session the window's size, if that has changed. */
    tellSize,
    /** Connects again for the session's next run, if the link is over. Returns whether it did. */
    reopen: (): boolean => {
      if (state !== "over") return false
      state = "opening"
      connect()
      return true
    },
    /** After this, the only event is `onInputUncertain`. */
    close: (): void => {
      isClosing = true
      if (hasUnconfirmedInput()) latest.set(id, { client, giveUp: dispose })
      else dispose()
    },
  }
}
