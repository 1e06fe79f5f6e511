import { expect, it } from "vitest"
import { drive, ended, info } from "../../test/drive.ts"

it("shows an exit code that is not known as neither success nor failure", () => {
  const text = drive([ended("job", null)]).text()
  expect(text).toContain("? job")
  expect(text).toContain("exit ? · the code is not known")
})

it("names what a stop had to kill", () =>
  expect(drive([ended("db", 137, { endedBy: "stop", killed: ["postgres (41)"] })]).text()).toContain(
    "Killed when the grace period ran out: postgres (41)",
  ))

it("counts uptime through a step of the wall clock, for runs from before and after it", () => {
  const board = drive([info("api")])
  board.wait(5000)
  board.wallOffset = -3_600_000
  board.change(info("db", { startedAt: 5000 - 3_600_000 }))
  board.wait(2000)
  expect(board.text()).toContain("up 7s")
  board.type("j")
  expect(board.text()).toContain("up 2s")
})
