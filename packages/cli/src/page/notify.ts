import type { Info } from "@ptyard/core"
import { makeNewsFinder } from "@ptyard/core/internal/browser"
import { nameOf } from "./describe.ts"
import { element } from "./dom.ts"

/** The permission to notify. It is undefined on a page that came by plain HTTP from another machine. */
const permission = () => globalThis.Notification?.permission

/**
 * Gives a function that shows a notification whenever a session newly needs attention, unless the person is looking at
 * that session.
 */
export const makeNotifier = (onChoose: (id: string) => void, onRefusal: (why: string) => void) => {
  const newsIn = makeNewsFinder()
  const button = element("notify")
  const offer = () => {
    button.hidden = permission() !== "default"
  }
  button.onclick = () => {
    void Notification.requestPermission().then(offer)
  }
  offer()

  return (sessions: ReadonlyArray<Info>, selected: string | undefined): void => {
    for (const info of newsIn(sessions)) {
      if (permission() !== "granted" || (info.id === selected && document.hasFocus())) continue
      try {
        // With the same tag, several tabs make one notification.
        const notification = new Notification(`${nameOf(info, sessions)} needs you`, {
          body: info.attention?.evidence,
          tag: info.id,
        })
        notification.onclick = () => {
          focus()
          onChoose(info.id)
        }
      } catch {
        onRefusal("This browser shows no notifications from a page.")
      }
    }
  }
}
