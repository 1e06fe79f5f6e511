import type { Info, Size } from "@ptyard/core"
import { FitAddon } from "@xterm/addon-fit"
import { xtermWidths } from "@ptyard/core/internal/width"
import { Terminal } from "@xterm/xterm"
import { call, openSocket } from "./api.ts"

const retryMs = 1000
/** A browser takes all that a socket sends. With this much not yet drawn, we start again from a snapshot. */
const maxUndrawn = 8 * 1024 * 1024
/** A paste goes in pieces, since a message holds at most 1 MiB. */
const pieceBytes = 64 * 1024
const maxDimension = 1000

const makeTerminal = (parent: HTMLElement) => {
  const style = getComputedStyle(parent)
  const value = (name: string) => style.getPropertyValue(`--${name}`)
  const terminal = new Terminal({
    allowProposedApi: true,
    fontFamily: value("mono"),
    fontSize: 14,
    scrollback: 5000,
    theme: {
      background: value("ground"),
      foreground: value("text"),
      cursor: value("accent"),
      red: value("bad"),
      green: value("good"),
      yellow: value("busy"),
      blue: "#74a7f5",
      magenta: "#c79bf0",
      cyan: value("accent"),
      brightBlack: "#6c798c",
    },
  })
  const fit = new FitAddon()
  terminal.loadAddon(fit)
  // The session's own screen measures characters by the same table.
  terminal.unicode.register(xtermWidths)
  terminal.unicode.activeVersion = xtermWidths.version
  terminal.open(parent)
  const fitting = (): Size => {
    const { cols, rows } = fit.proposeDimensions() ?? terminal
    return { cols: Math.min(cols || 80, maxDimension), rows: Math.min(rows || 24, maxDimension) }
  }
  return { terminal, fitting }
}

/** One session in `parent`. The terminal has the session's size, and gives it the window's on attach, resize and typing. */
export const attach = (parent: HTMLElement, first: Info, onTrouble: (text: string) => void) => {
  const { terminal, fitting } = makeTerminal(parent)
  let info = first
  let socket: WebSocket | undefined
  let retry: ReturnType<typeof setTimeout> | undefined
  let undrawn = 0
  let closed = false
  /** What is typed while a socket opens. */
  let early: Array<Uint8Array<ArrayBuffer>> = []

  const disconnect = () => {
    clearTimeout(retry)
    if (socket) Object.assign(socket, { onopen: null, onmessage: null, onclose: null }).close()
    socket = undefined
  }
  const connect = () => {
    disconnect()
    const run = info.run
    const own = (socket = openSocket(info.id, fitting()))
    own.onopen = () => {
      onTrouble("")
      const { cols, rows } = info.status === "running" ? fitting() : info
      terminal.resize(cols, rows)
      // In xterm.js, a reset leaves a hidden cursor hidden.
      terminal.write("\x18\x1bc\x1b[?25h")
      for (const piece of early.splice(0)) own.send(piece)
    }
    own.onmessage = ({ data }: MessageEvent<string>) => {
      undrawn += data.length
      terminal.write(data, () => (undrawn -= data.length))
      if (undrawn <= maxUndrawn) return
      // The socket stays open meanwhile, because the key that ends the flood must still get through.
      own.onmessage = null
      terminal.write("", () => void (closed || connect()))
    }
    own.onclose = ({ code, reason }) => {
      socket = undefined
      early = []
      // The event of the next run may have come before the end of this one.
      if (code === 1000) return void (info.run !== run && info.status === "running" && connect())
      onTrouble(`Reconnecting: ${reason || "the connection was lost"}`)
      retry = setTimeout(connect, retryMs)
    }
  }

  const claimSize = () => {
    const size = fitting()
    if (info.status !== "running" || (size.cols === terminal.cols && size.rows === terminal.rows)) return
    terminal.resize(size.cols, size.rows)
    // The socket reports an outage, and takes the size along when it opens again.
    call("PUT", `pty/${info.id}`, { size }).catch(() => {})
  }
  const type = (bytes: Uint8Array<ArrayBuffer>) => {
    for (let at = 0; socket && at < bytes.length; at += pieceBytes) {
      const piece = bytes.subarray(at, at + pieceBytes)
      if (socket.readyState === WebSocket.CONNECTING) early.push(piece)
      else socket.send(piece)
    }
  }
  terminal.onKey(claimSize)
  terminal.onData((text) => type(new TextEncoder().encode(text)))
  terminal.onBinary((text) => type(Uint8Array.from(text, (character) => character.charCodeAt(0))))
  const observer = new ResizeObserver(claimSize)
  observer.observe(parent, { box: "border-box" })
  connect()

  return {
    id: first.id,
    focus: () => terminal.focus(),
    update: (next: Info) => {
      const before = info
      info = next
      if (next.cols !== before.cols || next.rows !== before.rows) terminal.resize(next.cols, next.rows)
      if (next.run !== before.run && !socket) connect()
    },
    /** After an outage, in which the socket may have died unnoticed. */
    reconnect: connect,
    close: () => {
      closed = true
      disconnect()
      observer.disconnect()
      terminal.dispose()
      onTrouble("")
    },
  }
}
