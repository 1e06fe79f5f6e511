import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { shareDaemon, openTerminal } from "../../support/cli.ts"
import { hasProgram } from "../../support/system.ts"

const sharedCli = shareDaemon()

const writeCast = (cli, ...events) => {
  const lines = [{ version: 2, width: 80, height: 24 }, ...events].map((line) => JSON.stringify(line))
  writeFileSync(join(cli.cwd, "demo.cast"), `${lines.join("\n")}\n`)
}

/** A session of two runs, of which the first was resized. */
const recorded = async () => {
  const cli = sharedCli()
  await cli.sh("demo", String.raw`printf '\033[32mgrün 中\033[m\n'; read x; echo bye; exit 3`, "--size", "60x20")
  await cli.shows("demo", "grün")
  await cli.ok("resize", "demo", "70x22")
  await cli.ok("restart", "demo")
  await cli.ok("wait", "demo", "--text", "grün", "--timeout", "60s")
  await cli.send("demo", "hi", { enter: true })
  await cli.run(["wait", "demo", "--exit"])
  return cli
}

test("an export plays back as the session's output, in both versions", async () => {
  const cli = await recorded()
  for (const format of ["v2", "v3"]) {
    const cast = await cli.ok("export", "demo", "--format", format)
    const [header, ...events] = cast.split("\n").map((line) => JSON.parse(line))
    expect(header).toMatchObject(format === "v2" ? { version: 2, width: 60 } : { version: 3, term: { cols: 60 } })
    expect(events.filter(([, code]) => code !== "o").map(([, ...rest]) => rest.join(" "))).toEqual(
      ["r 70x22", "m restarted", "x 3"].slice(0, header.version),
    )
    const { code, stdout } = await cli.run(["play", "-", "--max-pause", "0s"], { input: cast })
    expect(code).toBe(0)
    expect(stdout).toMatch(/^\x1b\[32mgrün 中\x1b\[m\r\n.*grün 中\x1b\[m\r\nhi\r\nbye\r\n$/s)
  }
})

test.skipIf(!hasProgram("asciinema"))("asciinema plays an export", async () => {
  const cli = await recorded()
  await cli.ok("export", "demo", "-o", "demo.cast")
  const terminal = await openTerminal({
    command: "asciinema",
    args: ["play", "-i", "0.01", "demo.cast"],
    cwd: cli.cwd,
    env: { ASCIINEMA_CONFIG_HOME: cli.cwd, LC_ALL: "C.UTF-8" },
  })
  expect((await terminal.exit()).exitCode).toBe(0)
  expect(await terminal.text()).toMatch(/^grün 中\n+grün 中\nhi\nbye$/)
})

test("an export that fails says why, and spares the file", async () => {
  const cli = sharedCli()
  await cli.sh("demo", "echo hi")
  writeFileSync(join(cli.cwd, "kept"), "precious")
  expect((await cli.run(["export", "dmeo", "-o", "kept"])).code).toBe(3)
  expect(readFileSync(join(cli.cwd, "kept"), "utf8")).toBe("precious")
  expect(await cli.run(["export", "demo", "-o", "no/such"])).toMatchObject({
    code: 1,
    stderr: "ptyard: cannot write no/such: no such file or directory\n",
  })
})

test("play shows what precedes a faulty line, and names it", async () => {
  const cli = sharedCli()
  writeCast(cli, [0, "o", "good"], ["soon", "o", "bad"])
  const { code, stdout, stderr } = await cli.run(["play", "demo.cast"])
  expect({ code, stdout }).toEqual({ code: 1, stdout: "good" })
  expect(stderr).toContain("demo.cast: line 3: expected an event")
  expect((await cli.run(["play", "missing"])).stderr).toBe("ptyard: cannot read missing: no such file or directory\n")
  expect((await cli.run(["play", "demo.cast", "--speed", "0"])).code).toBe(2)
})

const wild = "\x1b[?1049h\x1b[?1003;1004;2004;1h\x1b[>1u\x1b[?25l\x1b[31m\x1b[6n\x1b[c\x1b]11;?\x07a\nplaying"

test.for([
  ["its end", 0, () => {}, 0],
  ["q", 3600, (terminal) => terminal.type("xq"), 0],
  ["Ctrl-C", 3600, (terminal) => terminal.keys("C-c"), 130],
])("after %s, play leaves the terminal as it was, with nothing typed", async ([, length, stop, code]) => {
  const cli = sharedCli()
  writeCast(cli, [0, "o", wild], [length, "o", "."])
  const terminal = await cli.shell(
    'before=$(stty -g); echo mine; ptyard play demo.cast; code=$?; [ "$before" = "$(stty -g)" ] && echo "same $code"; ' +
      'read typed; echo "[$typed]"',
  )
  if (length > 0) expect((await terminal.shows("playing")).text).toBe("\na\n playing")
  await stop(terminal)
  const { cursor, modes } = await terminal.shows("same")
  expect(cursor.visible).toBe(true)
  expect(Object.values(modes).filter((value) => ![false, 0, "none", "default"].includes(value))).toEqual([])
  await terminal.keys("Enter")
  await terminal.exit()
  expect((await terminal.screen()).ansi).toMatch(new RegExp(`^mine\n+same ${code}\n\n\\[\\]$`))
})

test("play says when the terminal is smaller than the recording", async () => {
  const cli = sharedCli()
  writeCast(cli, [0, "o", "hi"])
  const terminal = await cli.terminal(["play", "demo.cast"], { size: { cols: 79, rows: 24 } })
  await terminal.exit()
  expect(await terminal.text()).toBe("hi\nptyard: this was recorded at 80x24, but the terminal is only 79x24")
})
