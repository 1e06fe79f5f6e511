// Requests and sockets to the server. Each fails in time if it gets no answer.
import type { WatchMessage } from "@ptyard/core/internal/browser"
import { token } from "./token.ts"
import { makeWatchdog, silenceSeconds } from "./watchdog.ts"

export class Unauthorized extends Error {}
/** The server answers, but has no daemon to ask. */
export class NoDaemon extends Error {}
/** A request got no answer, so it may or may not have been carried out. */
export class NoAnswer extends Error {}

const unreachable = "the server cannot be reached"
const silent = "the server does not answer"

/** The time limit of a request while the link is alive. A stop takes at most 27 seconds with the default grace. */
const requestSeconds = 60

/** The requests that are under way, which are given up as soon as the link is found silent. */
const requests = new Set<AbortController>()
const giveUpRequests = () => requests.forEach((request) => request.abort())

interface CallOptions {
  readonly body?: object
  readonly seconds?: number
  readonly signal?: AbortSignal
  readonly onSilence?: () => void
}

export const call = async <Reply>(method: string, path: string, options: CallOptions = {}): Promise<Reply> => {
  const request = new AbortController()
  const watchdog = makeWatchdog(options.seconds ?? requestSeconds, () => {
    request.abort()
    options.onSilence?.()
  })
  options.signal?.addEventListener("abort", () => request.abort())
  requests.add(request)
  watchdog.restart()
  const sentToken = token()
  const headers = { authorization: `Bearer ${sentToken}` }
  const body = options.body && JSON.stringify(options.body)
  const [response, text] = await fetch(path, { method, headers, body, signal: request.signal })
    .then(async (response) => [response, await response.text()] as const)
    .catch(() => {
      throw new NoAnswer(request.signal.aborted ? silent : unreachable)
    })
    .finally(() => {
      watchdog.stop()
      requests.delete(request)
    })
  if (response.ok) return JSON.parse(text)
  // A proxy's error is not JSON.
  const isOurs = response.headers.get("content-type")?.includes("json")
  const { _tag, message } = isOurs
    ? JSON.parse(text)
    : { _tag: "", message: `${response.status} ${response.statusText}` }
  if (response.status === 401 && sentToken === token()) throw new Unauthorized(message)
  throw new (_tag === "Unreachable" ? NoDaemon : Error)(message)
}

interface SocketEvents {
  onMessage(data: string | ArrayBuffer): void
  /** `why` is empty if the server had no more to send. */
  onEnd(why: string): void
  readonly onSilence?: () => void
}

export const openSocket = (path: string, query: Record<string, string>, events: SocketEvents) => {
  const address = new URL(`${path}?${new URLSearchParams({ token: token(), ...query })}`, location.href)
  const socket = new WebSocket(address.href.replace(/^http/, "ws"))
  socket.binaryType = "arraybuffer"
  const watchdog = makeWatchdog(silenceSeconds, () => {
    events.onSilence?.()
    end(silent)
  })
  const close = () => {
    watchdog.stop()
    Object.assign(socket, { onmessage: null, onclose: null }).close()
  }
  const end = (why: string) => {
    close()
    events.onEnd(why)
  }
  watchdog.restart()
  socket.onmessage = ({ data }) => {
    watchdog.restart()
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

let watching: ReturnType<typeof openSocket> | undefined

/** Ends `watch`, whose socket would otherwise vouch for a token that the page no longer has. */
export const checkNewToken = (): void => watching?.end("the token has changed")

/** Follows the sessions, starting with a full listing, and throws when the connection ends. */
export const watch = async (onMessage: (message: WatchMessage) => void): Promise<never> => {
  // A request comes first, because a socket that is refused does not say why.
  await call("GET", "pty", { seconds: silenceSeconds, onSilence: giveUpRequests })
  const why = await new Promise<string>((onEnd) => {
    const events = { onMessage: (data: unknown) => onMessage(JSON.parse(`${data}`)), onEnd, onSilence: giveUpRequests }
    watching = openSocket("watch", {}, events)
  })
  throw new Error(why || unreachable)
}
