import { execFileSync } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { hasProgram, tempFolder } from "../../support/system.ts"
import { makeEmulator } from "../../../packages/core/src/terminal/emulator/emulator.ts"

const state =
  "#{cursor_x},#{cursor_y} #{scroll_region_upper}-#{scroll_region_lower} tabs=#{pane_tabs} alt=#{alternate_on} " +
  "cursor=#{cursor_flag} keys=#{keypad_cursor_flag}#{keypad_flag} mouse=#{mouse_button_flag}#{mouse_sgr_flag} " +
  "insert=#{insert_flag} origin=#{origin_flag}"

/** What tmux, an emulator that shares no code with ours, makes of these bytes. */
const inTmux = async (...parts) => {
  const folder = tempFolder()
  const tmux = (...args) => execFileSync("tmux", ["-u", "-S", join(folder, "s"), "-f", "/dev/null", ...args]).toString()
  writeFileSync(join(folder, "data"), Buffer.concat([...parts, "\x1b]2;drawn\x07"].map((part) => Buffer.from(part))))
  tmux("new", "-d", "-x", "20", "-y", "6", "-c", folder, "stty raw -echo; cat data -")
  onTestFinished(() => {
    tmux("kill-server")
  })
  await expect.poll(() => tmux("display", "-p", "#{pane_title}")).toBe("drawn\n")
  return tmux("capture-pane", "-p", "-e", "-J", "-S", "-", ";", "display", "-p", state).replace(/ +$/gm, "")
}

const history = `${"\x1b[32mold\x1b[m line\r\n".repeat(9)}${"wrapped 中文 ".repeat(4)}\r\n$ `
const fullScreen = "\x1b[?1049h\x1b[H\x1b[1;7mtitle\x1b[m\x1b[?1;1002;1006h\x1b=\x1b[?25l\x1b[2;5r\x1b[5Hx\x1b[31m"

test.skipIf(!hasProgram("tmux")).for([
  ["history and wrapped lines", history, "typed"],
  ["a full-screen program", history + fullScreen, "\r\nscrolled"],
  ["what lies under a full-screen program", history + fullScreen, "\x1b[r\x1b[?1049lback"],
  [
    "tabs, the saved cursor and a pending wrap",
    `\x1b[3g\x1b[5G\x1bH\x1b[4m\x1b7\x1b[m\r\n${"x".repeat(20)}`,
    "y\tz\x1b8s",
  ],
  ["origin and insert mode", "\x1b[2;5r\x1b[?6h\x1b[2Habc\b\b\x1b[4h", "X\x1b[HY"],
])("tmux gets %s from a snapshot as from the stream", async ([, before, after]) => {
  const session = makeEmulator({ cols: 20, rows: 6 })
  session.write(Buffer.from(before))
  expect(await inTmux(session.snapshot(), after)).toBe(await inTmux(before, after))
})
