// The first walks, followed from top to bottom with the built command, as a reader would.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, test } from "vitest"
import { bin, makeCli, openTerminal, startProcess } from "../support/cli.ts"
import { readPage, root } from "./pages.ts"

/** The commands of a transcript, each with the output that the page shows under it. */
const stepsIn = (transcript) =>
  transcript
    .split(/^\$ /m)
    .slice(1)
    .map((step) => {
      const [command, ...output] = step.split("\n")
      return { command, output: output.join("\n") }
    })

/** A column's width depends on what is in it, so the width of a gap does not count. */
const squeezed = (text) => text.trim().replace(/ +/g, " ")

/** In a page, `…` stands for any text within a line. */
const patternOf = (output) => {
  const literal = squeezed(output).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
  return new RegExp(`^${literal.replaceAll("…", ".+")}$`)
}

/** A folder with the libraries installed, a private home, and `ptyard` on the PATH. */
const makeProject = () => {
  const { cwd, env, list } = makeCli()
  const commands = join(cwd, "bin")
  mkdirSync(commands)
  writeFileSync(join(commands, "ptyard"), '#!/bin/sh\nexec node "$BIN" "$@"\n', { mode: 0o755 })
  symlinkSync(join(root, "test/node_modules"), join(cwd, "node_modules"))
  return { cwd, list, env: { ...env, BIN: bin, PATH: [commands, dirname(process.execPath), env.PATH].join(":") } }
}

/**
 * A `console` block is run, and must print what it shows. An `sh` block is run in a terminal, where the next of
 * `atTerminal` presses the keys that the page describes. Any other block is saved as the file that its first line names.
 */
const follow = async (path, atTerminal = []) => {
  const { cwd, env, list } = makeProject()
  const blocks = readPage(path).tokens.filter(({ type }) => type === "code")
  const readers = [...atTerminal]
  expect(blocks.map(({ lang }) => lang)).toContain("console")

  for (const { lang, text } of blocks) {
    if (lang === "console") {
      for (const { command, output } of stepsIn(text)) {
        const { code, stdout, stderr } = await startProcess("sh", ["-c", command], { cwd, env }).done
        expect(code, `${command}: ${stderr}`).toBe(0)
        expect(squeezed(stdout), command).toMatch(patternOf(output))
      }
    } else if (lang === "sh") {
      const terminal = await openTerminal({ command: "sh", args: ["-c", text], cwd, baseEnv: env })
      await readers.shift()(terminal)
      expect((await terminal.exit()).exitCode, text).toBe(0)
    } else {
      const file = /^(?:#|\/\/) (\S+)\n/.exec(text)?.[1]
      expect(file, `a ${lang} block must name its file`).toBeDefined()
      writeFileSync(join(cwd, file), text)
    }
  }

  expect(readers).toEqual([])
  expect(await list(), "a walk removes its sessions").toEqual([])
}

test("output must be what the page shows, but for gaps and …", () => {
  const pattern = patternOf("api  port … [y/N]\n")
  expect("api port 3000 [y/N]").toMatch(pattern)
  expect("api port 3000 y").not.toMatch(pattern)
  expect("api port 3000 [y/N]\nmore").not.toMatch(pattern)
})

test("the walk that watches and attaches works as written", () =>
  follow("docs/walk-watch.md", [
    async (attached) => {
      await expect.poll(attached.text).toMatch(/\d\d:\d\d:\d\d/)
      await attached.keys("C-\\")
    },
    async (dashboard) => {
      const isOnList = async () => (await dashboard.screen()).modes.alternateScreen
      await dashboard.shows("Deploy now?")
      await dashboard.type("a")
      await dashboard.type("\r")
      await expect.poll(isOnList).toBe(false)
      await dashboard.shows("Deploy now?")
      await dashboard.type("y\r")
      await expect.poll(isOnList).toBe(true)
      await dashboard.shows("Keys go nowhere")
      await dashboard.keys("C-\\")
      await dashboard.shows("quit")
      await dashboard.type("q")
    },
  ]))

test("the walk that composes sessions works as written", () => follow("docs/walk-program.md"))

test("the walk that supervises a stack works as written", () => follow("docs/walk-supervise.md"))
