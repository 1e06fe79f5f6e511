import type { SessionEvent, Size } from "@ptyard/core"

/** The token lasts as long as the tab, and only this origin can read it. */
const key = "ptyard.token"
const token = () => sessionStorage.getItem(key) ?? ""

export const setToken = (value: string): void => sessionStorage.setItem(key, value.trim())

/** Moves a token from the address into the tab's storage, and out of the tab's history. Says whether there was one. */
export const takeTokenFromLink = (): boolean => {
  const [, given] = /^#token=([!-~]+)$/.exec(location.hash) ?? []
  if (given === undefined) return false
  setToken(given)
  history.replaceState(null, "", location.pathname)
  return true
}

export class Unauthorized extends Error {}

export const call = async (method: string, path: string, body?: object, signal?: AbortSignal): Promise<Response> => {
  const headers = { authorization: `Bearer ${token()}` }
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body), signal }).catch(() => {
    throw new Error("the server cannot be reached")
  })
  if (response.ok) return response
  const { message }: { message: string } = await response.json().catch(() => ({ message: response.statusText }))
  throw new (response.status === 401 ? Unauthorized : Error)(message)
}

export const openSocket = (id: string, { cols, rows }: Size): WebSocket => {
  const query = new URLSearchParams({ token: token(), replay: "screen", cols: `${cols}`, rows: `${rows}` })
  return new WebSocket(new URL(`pty/${id}/connect?${query}`, location.href).href.replace(/^http/, "ws"))
}

type ServerEvent = SessionEvent | { type: "server.disconnected"; properties: { message: string } }

/** Three of the server's heartbeats, in milliseconds. */
const silenceLimit = 30_000

/** Follows the events, from a listing on, and throws when they end. `EventSource` could not send the token. */
export const followEvents = async (onEvent: (event: SessionEvent) => void): Promise<never> => {
  const abort = new AbortController()
  const { body } = await call("GET", "event?listed=true", undefined, abort.signal)
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader()
  let rest = ""
  while (true) {
    const timer = setTimeout(() => abort.abort(), silenceLimit)
    const read = await reader?.read().catch(() => undefined)
    clearTimeout(timer)
    if (read?.value === undefined) throw new Error("the server cannot be reached")
    const lines = (rest + read.value).split("\n")
    rest = lines.pop() ?? ""
    for (const line of lines.filter((each) => each.startsWith("data:"))) {
      const event: ServerEvent = JSON.parse(line.slice("data:".length))
      if (event.type === "server.disconnected") throw new Error(event.properties.message)
      onEvent(event)
    }
  }
}
