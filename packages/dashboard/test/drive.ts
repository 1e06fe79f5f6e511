// Drives the pure model with the bytes that a terminal would send, and reads the frame as text.
import { stripVTControlCharacters } from "node:util"
import { makeEmulator } from "../../core/src/terminal/emulator/emulator.ts"
import { detach } from "../src/model/keymap.ts"
import { initial } from "../src/model/model.ts"
import { update } from "../src/model/update.ts"
import { widthOf } from "../src/tty/cells.ts"
import { decode } from "../src/tty/input.ts"
import { makeDraw } from "../src/view/draw.tsx"
import { sceneOf } from "../src/view/scene.ts"

export const info = (name, fields = {}) => ({
  id: name,
  name,
  title: name,
  command: "node",
  args: [`${name}.js`],
  cwd: "/srv",
  status: "running",
  pid: 4242,
  exitCode: null,
  signal: null,
  cols: 80,
  rows: 24,
  state: null,
  restarts: 0,
  attention: null,
  activity: null,
  workspace: "default",
  workspaceFolder: null,
  stack: null,
  why: null,
  run: 1,
  startedAt: 0,
  endedAt: null,
  endedBy: null,
  survivors: [],
  viewers: 0,
  autoSize: false,
  logError: null,
  ...fields,
})

export const ended = (name, exitCode, fields = {}) =>
  info(name, { status: "exited", exitCode, endedAt: 0, endedBy: "program", ...fields })

export const press = (x, y) => `\x1b[<0;${x + 1};${y + 1}M`
export const drag = (x, y) => `\x1b[<32;${x + 1};${y + 1}M`
export const release = (x, y) => `\x1b[<0;${x + 1};${y + 1}m`
export const wheelUp = (x, y) => `\x1b[<64;${x + 1};${y + 1}M`
export const wheelDown = (x, y) => `\x1b[<65;${x + 1};${y + 1}M`

/** A real emulator, which has been sent `output`. */
export const terminal = (size, output = "") => {
  const emulator = makeEmulator(size)
  const print = (text) => emulator.write(Buffer.from(text))
  print(output)
  return { print, read: (options) => emulator.read(options), lines: () => emulator.lines() }
}

export const screenOf = (output, size = { cols: 80, rows: 24 }, options) => terminal(size, output).read(options)

const draws = { true: makeDraw(true), false: makeDraw(false) }

export const drive = (sessions, { cols = 120, rows = 30, saved = {}, ...given } = {}) => {
  const settings = {
    detachKey: "Ctrl-\\",
    detachBytes: "\x1c",
    sessionsOutlive: true,
    color: true,
    home: "/home/me",
    ownId: undefined,
    ...given,
  }
  let now = 0
  const self = {
    model: initial(settings, { cols, rows }, now, saved),
    /** How far the wall clock is ahead of the monotonic one. */
    wallOffset: 0,
    /** Returns the commands that the message caused. */
    send(message) {
      const [model, ...commands] = update(self.model, message, now, now + self.wallOffset)
      self.model = model
      return commands
    },
    type(text) {
      const commands = []
      let pasting = false
      for (let bytes = Buffer.from(text).toString("latin1"); bytes !== "";) {
        const [input, length] = decode(bytes, { pasting, waited: true })
        pasting = input.kind === "paste-start" || input.kind === "paste"
        bytes = bytes.slice(length)
        commands.push(
          ...self.send({ kind: "input", input: input.name === "C-\\" ? { ...input, name: detach } : input }),
        )
      }
      return commands
    },
    wait(millis) {
      now += millis
      return self.send({ kind: "tick" })
    },
    change: (changed) => self.send({ kind: "event", event: { type: "pty.updated", properties: { info: changed } } }),
    remove: (id) => self.send({ kind: "event", event: { type: "pty.deleted", properties: { id } } }),
    list: (all) => self.send({ kind: "event", event: { type: "pty.listed", properties: { sessions: all } } }),
    frame: () => sceneOf(draws[settings.color], self.model),
    text: () =>
      self
        .frame()
        .rows.map((spans) =>
          spans.reduce((row, { x, text }) => row + " ".repeat(x - widthOf(row)) + stripVTControlCharacters(text), ""),
        )
        .join("\n"),
  }
  self.opening = self.list(sessions)
  return self
}
