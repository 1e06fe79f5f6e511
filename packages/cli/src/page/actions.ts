// The buttons that start and end sessions. None of them may act twice, or on another session than the one in sight.
import type { Info } from "@ptyard/core"
import { call, NoAnswer } from "./api.ts"
import { canStop } from "./describe.ts"
import { element, showText } from "./dom.ts"

const endActions = {
  restart: {
    label: "Restart",
    busy: "Restarting…",
    request: (id: string) => call("POST", `pty/${id}/restart?pending=true`),
  },
  stop: { label: "Stop", busy: "Stopping…", request: (id: string) => call("POST", `pty/${id}/stop?pending=true`) },
  remove: { label: "Remove", busy: "Removing…", request: (id: string) => call("DELETE", `pty/${id}?pending=true`) },
}

/**
 * Throws if the session has been restarted since the question was asked. The page gets no events while a question is
 * open, and a yes holds only for the run that was asked about. The runs of a process that its supervisor keeps up count
 * as one, or a crash loop could never be stopped.
 */
const assertSameRun = async (asked: Info, name: string) => {
  if (asked.state !== null && canStop(asked)) return
  const { run } = await call<Info>("GET", `pty/${asked.id}?pending=true`)
  if (run !== asked.run) throw new Error(`${name} was restarted meanwhile, so nothing was done.`)
}

/** `no daemon`: the server answers, and a new shell would start a daemon. */
export type Connection = "connected" | "no daemon" | "lost"

const describeFailure = (error: Error) =>
  error instanceof NoAnswer ? `Not confirmed, because ${error.message}. It may still take effect.` : error.message

interface ActionEvents {
  nameOf(info: Info): string
  onCreated(info: Info): void
  /** A button has been handled, and the focus should go back to its session. */
  onDone(): void
}

/** Gives a function that updates the buttons for the selected session. */
export const makeActions = (events: ActionEvents) => {
  let info: Info | undefined
  let connection: Connection = "lost"
  /** The action that is under way, by session id. A session that is being created has the empty id. */
  const busy = new Map<string, string>()

  const render = () => {
    element<HTMLButtonElement>("new").disabled = connection === "lost" || busy.has("")
    const isConnected = connection === "connected"
    const doing = info && busy.get(info.id)
    for (const [verb, words] of Object.entries(endActions)) {
      const button = element<HTMLButtonElement>(verb)
      // A button is disabled and not hidden, so that no other slides under the pointer.
      button.disabled = !isConnected || doing !== undefined || (verb === "stop" && info !== undefined && !canStop(info))
      button.textContent = doing === verb ? words.busy : words.label
    }
  }

  const perform = async (id: string, verb: string, request: () => Promise<unknown>) => {
    busy.set(id, verb)
    render()
    await request().catch((error: Error) => showText("notice", describeFailure(error)))
    busy.delete(id)
    render()
  }

  const onPress = (id: string, action: () => void) => {
    element(id).onclick = ({ detail: clicks }) => {
      // If the button kept the focus, the next space or Enter would press it again.
      element(id).blur()
      showText("notice", "")
      if (clicks <= 1) action()
    }
  }

  onPress("new", () => {
    void perform("", "new", async () => events.onCreated(await call("POST", "pty")))
  })
  for (const [verb, { label, request }] of Object.entries(endActions)) {
    onPress(verb, () => {
      const target = info
      if (!target) return
      const name = events.nameOf(target)
      const question =
        verb === "remove" ? `Remove ${name} and its log?` : target.status === "running" && `${label} ${name}?`
      const isWanted = !question || confirm(question)
      const act = async () => {
        if (question) await assertSameRun(target, name)
        await request(target.id)
      }
      if (isWanted) void perform(target.id, verb, act)
      events.onDone()
    })
  }

  return (selected: Info | undefined, now: Connection): void => {
    info = selected
    connection = now
    render()
  }
}
