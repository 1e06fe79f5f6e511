import type { WatchMessage } from "@ptyard/core/internal/browser"
import { token } from "./token.ts"

export class Unauthorized extends Error {}

const unreachable = "the server cannot be reached"

export const call = async <Reply>(
  method: string,
  path: string,
  body?: object,
  signal?: AbortSignal,
): Promise<Reply> => {
  const headers = { authorization: `Bearer ${token()}` }
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body), signal }).catch(() => {
    throw new Error(unreachable)
  })
  if (response.ok) return response.json()
  const { message }: { message: string } = await response.json().catch(() => ({ message: response.statusText }))
  throw new (response.status === 401 ? Unauthorized : Error)(message)
}

/**
 * The server sends a message every second. A socket that is silent for this long is lost, whatever the browser thinks.
 */
export const silenceMs = 5000

interface SocketEvents {
  onMessage(data: string | ArrayBuffer): void
  /** `why` is empty if the server had no more to send. */
  onEnd(why: string): void
}

export const openSocket = (path: string, query: Record<string, string>, events: SocketEvents) => {
  const address = new URL(`${path}?${new URLSearchParams({ token: token(), ...query })}`, location.href)
  const socket = new WebSocket(address.href.replace(/^http/, "ws"))
  socket.binaryType = "arraybuffer"
  let timer: ReturnType<typeof setTimeout> | undefined
  const close = () => {
    clearTimeout(timer)
    Object.assign(socket, { onmessage: null, onclose: null }).close()
  }
  const end = (why: string) => {
    close()
    events.onEnd(why)
  }
  const resetSilenceTimer = () => {
    clearTimeout(timer)
    timer = setTimeout(() => end("the server does not answer"), silenceMs)
  }
  resetSilenceTimer()
  socket.onmessage = ({ data }) => {
    resetSilenceTimer()
    events.onMessage(data)
  }
  socket.onclose = ({ code, reason }) => end(code === 1000 ? "" : reason || unreachable)
  return {
    send: (data: string | Uint8Array<ArrayBuffer>) => {
      if (socket.readyState === socket.OPEN) socket.send(data)
    },
    close,
    end,
  }
}

/** Follows the sessions, starting with a full listing, and throws when the connection ends. */
export const watch = async (onMessage: (message: WatchMessage) => void): Promise<never> => {
  // A request comes first, because a socket that is refused does not say why.
  await call("GET", "pty", undefined, AbortSignal.timeout(silenceMs))
  const why = await new Promise<string>((onEnd) =>
    openSocket("watch", {}, { onMessage: (data) => onMessage(JSON.parse(`${data}`)), onEnd }),
  )
  throw new Error(why || unreachable)
}
