import { expect, test } from "vitest"
import { allNotifications, makeNotifier } from "./notifier.ts"

const needy = (id, evidence = "Sure?") => ({ id, name: id, attention: { reason: "prompt", evidence } })
const started = (ways = allNotifications) => {
  const notifier = makeNotifier(ways)
  notifier.see([], undefined, "vim")
  return notifier
}

test("a need is told once, and the title is put back when it ends", () => {
  const notifier = started()
  expect(notifier.see([needy("api")], "sh", "vim")).toBe(
    "\x1b]9;ptyard: api needs you (prompt): Sure?\x1b\\\x07\x1b[22;2t\x1b]2;(1) vim\x1b\\",
  )
  expect(notifier.see([needy("api", "Really?")], "sh", "vim")).toBe("")
  expect(notifier.see([], "sh", "vim")).toBe("\x1b[23;2t")
})

test("nothing is said of the session that one is in, or in a way that is off", () => {
  expect(started().see([needy("sh")], "sh", "vim")).toBe("")
  expect(started({ desktop: false, bell: true, title: false }).see([needy("api")], "sh", "vim")).toBe("\x07")
})

test("evidence stays text, and many needs are one notification", () => {
  const desktop = { desktop: true, bell: false, title: false }
  expect(
    started(desktop)
      .see([needy("a", "\x07\x1b[2J\x9c")], undefined, "")
      .slice(1, -2),
  ).not.toMatch(/\p{Cc}/u)
  expect(
    started(desktop).see(
      [..."abcd"].map((id) => needy(id)),
      undefined,
      "",
    ),
  ).toBe("\x1b]9;ptyard: 4 sessions need you\x1b\\")
})
