// One session's socket. Input either all arrives, once, or `onInputUncertain` says that some may not have.
import type { Size } from "@ptyard/core"
import type { ClientControl, ServerControl } from "@ptyard/core/internal/browser"
import { openSocket, silenceMs } from "./api.ts"

const retryMs = 1000
/** A paste goes in pieces, since a message holds at most 1 MiB. */
const pieceBytes = 16 * 1024

interface LinkEvents {
  size(): Size
  /** A snapshot of this size follows. */
  onScreen(size: Size): void
  onOutput(text: string, drawn: () => void): void
  /** Why there is no connection; empty when there is one again. */
  onConnectionError(why: string): void
  onInputUncertain(): void
  /** The server has no more to send. */
  onOver(): void
}

export const openLink = (id: string, events: LinkEvents) => {
  const client = crypto.getRandomValues(new Uint32Array(4)).join("-")
  let state: "opening" | "open" | "lost" | "over" = "opening"
  let socket: ReturnType<typeof openSocket> | undefined
  let retry: ReturnType<typeof setTimeout> | undefined
  let stallTimer: ReturnType<typeof setTimeout> | undefined
  /** What is typed while the first socket opens. */
  const queuedInput: Array<Uint8Array<ArrayBuffer>> = []
  let [sent, typed] = [0, 0]

  const sendNote = (note: ClientControl) => socket?.send(JSON.stringify(note))

  /**
   * Restarts the timeout for unacknowledged input. A link can fail in one direction alone, so output proves nothing.
   */
  const watchInput = () => {
    clearTimeout(stallTimer)
    stallTimer = sent > typed ? setTimeout(() => socket?.end("input does not get through"), silenceMs) : undefined
  }

  const send = (bytes: Uint8Array<ArrayBuffer>) => {
    for (let at = 0; at < bytes.length; at += pieceBytes) socket?.send(bytes.subarray(at, at + pieceBytes))
    sent += bytes.length
    if (stallTimer === undefined) watchInput()
  }

  const onNote = (note: ServerControl) => {
    if (note.typed !== undefined && note.typed > typed) {
      typed = note.typed
      watchInput()
    }
    if (!note.screen) return
    events.onScreen(note.screen)
    state = "open"
    events.onConnectionError("")
    queuedInput.splice(0).forEach(send)
  }

  const onEnd = (why: string) => {
    const isInputUncertain = queuedInput.splice(0).length > 0 || sent > typed
    sent = 0
    typed = 0
    watchInput()
    state = why === "" ? "over" : "lost"
    if (why === "") return events.onOver()
    events.onConnectionError(why)
    if (isInputUncertain) events.onInputUncertain()
    retry = setTimeout(connect, retryMs)
  }

  const connect = () => {
    const { cols, rows } = events.size()
    let [received, drawn] = [0, 0]
    const onMessage = (data: string | ArrayBuffer) => {
      if (typeof data !== "string") return onNote(JSON.parse(new TextDecoder().decode(data.slice(1))))
      received++
      events.onOutput(data, () => {
        drawn++
        // Small frames are acknowledged together.
        if ((drawn === received || data.length > 1000) && socket === thisSocket) sendNote({ drawn })
      })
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
    resize: (size: Size): void => sendNote({ size }),
    /** Connects again for the session's next run, if the link is over. Returns whether it did. */
    reopen: (): boolean => {
      if (state !== "over") return false
      state = "opening"
      connect()
      return true
    },
    close: (): void => {
      clearTimeout(retry)
      clearTimeout(stallTimer)
      socket?.close()
    },
  }
}
