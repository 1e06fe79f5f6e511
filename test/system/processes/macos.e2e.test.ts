// One test for each known difference of macOS, which support/xnu.cjs plays on Linux.
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, onTestFinished, test } from "vitest"
import { makeCli, startProcess } from "../../support/cli.ts"
import { tempFolder } from "../../support/system.ts"

const root = join(import.meta.dirname, "../../..")

/** A Node option that runs `code` first, with the stand-ins as `xnu`. */
const preloading = (code) => {
  const path = join(tempFolder(), "preload.cjs")
  writeFileSync(path, `const xnu = require(${JSON.stringify(join(root, "test/support/xnu.cjs"))})\n${code}`)
  return `--require=${path}`
}

/** Runs the body of an async function in a Node of its own, and gives its result. `core` imports a file of core. */
const evaluate = async (preload, body, env = {}) => {
  const program = `const core = (path) => import(${JSON.stringify(join(root, "packages/core/dist/"))} + path + ".js")
    const run = async () => { ${body} }
    run().then((result) => { console.log(JSON.stringify(result)); process.exit() })`
  const options = { env: { ...process.env, ...env }, input: program }
  const { stdout, stderr } = await startProcess(process.execPath, [preloading(preload)], options).done
  expect(stderr).toBe("")
  return JSON.parse(stdout)
}

const offAfter = (preload) =>
  evaluate(preload, `return (await core("process/libc")).tryAbilities().off.map(({ does }) => does)`)

describe.runIf(process.platform === "linux")("system calls", () => {
  test("pass their trials where a master answers nothing, and there is no memfd_create", async () => {
    expect(await offAfter("xnu.replaceCalls({ tcgetattr: xnu.tcgetattr, memfd_create: xnu.missing })")).toEqual([])
  })

  test.for([
    ["tcgetattr", /terminal's modes/],
    ["ioctl", /terminal's modes/],
    ["fcntl", /from children/],
    ["sendmsg", /passing descriptors/],
    ["setrlimit", /limits/],
  ])("fail alone when %s does nothing", async ([call, does]) => {
    expect(await offAfter(`xnu.replaceCalls({ ${call}: () => () => 0 })`)).toEqual([expect.stringMatching(does)])
  })

  test("fail alone when a mapping is private", async () => {
    const mmap = "(bind) => (at, size, access, _, fd, offset) => bind()(at, size, access, 2, fd, offset)"
    expect(await offAfter(`xnu.replaceCalls({ mmap: ${mmap} })`)).toEqual(["sharing memory"])
  })

  test("are tried again after a trial that found no descriptor", async () => {
    const body = `const [{ libc }, fs] = [await core("process/libc"), require("fs")]
      libc("processes")
      const fds = []
      try { for (;;) fds.push(fs.openSync("/dev/null", "r")) } catch {}
      const during = libc("terminals")
      for (const fd of fds) fs.closeSync(fd)
      return [during, libc("terminals")].map(Boolean)`
    const preload = `require("child_process").execSync("prlimit --nofile=200 -p " + process.pid)`
    expect(await evaluate(preload, body)).toEqual([false, true])
  })

  test("keep the keeper when others are wrong, and doctor names those", async () => {
    const option = preloading("xnu.replaceCalls({ tcgetattr: () => () => -1, getrlimit: xnu.missing })")
    const cli = makeCli({ env: { PTYARD_DAEMON_NODE_OPTIONS: option } })
    await cli.sh("s", "cat")
    await cli.crash()
    await cli.send("s", "still here", { enter: true })
    await cli.shows("s", "still here\nstill here")
    const { stdout } = await cli.run(["doctor"], { env: { NODE_OPTIONS: option, PTYARD_SHELL_INTEGRATION: "0" } })
    expect(stdout).toMatch(
      /terminal's modes is off \(tcgetattr gave a wrong answer\): send is slower.*\n.*limits is off/,
    )
  })

  test("give the next session its own terminal after descriptors were refused", async () => {
    const full = join(tempFolder(), "full")
    const isFull = `() => require("fs").existsSync(${JSON.stringify(full)})`
    const option = preloading(`xnu.replaceCalls({ recvmsg: xnu.recvmsg(${isFull}) })`)
    const cli = makeCli({ env: { PTYARD_DAEMON_NODE_OPTIONS: option } })
    await cli.ok("daemon", "start")
    writeFileSync(full, "")
    await expect(cli.sh("refused", "cat")).rejects.toThrow(/too many open files/)
    rmSync(full)
    for (const name of ["first", "second"]) await cli.shows(await cli.sh(name, `echo ${name}; cat`), name)
  })
})

describe.runIf(process.platform === "linux")("an exit that waits for its output to be read", () => {
  /** Fills its terminal if it is given an argument. On SIGTERM, it plays an exit with output that is still unread. */
  const program = `
import os, select, signal, sys
def leave(*_):
    os.set_blocking(1, True)
    os.execv("/bin/sh", ["(exiting)", "-c", "printf %30000s last; exit 7"])
signal.signal(signal.SIGTERM, leave)
os.set_blocking(1, False)
while sys.argv[1:] and select.select([], [1], [], 1)[1]:
    try: os.write(1, b"\\0" * 65536)
    except BlockingIOError: pass
open("ready", "w").close()
signal.pause()`

  const start = async (...args) => {
    const cli = makeCli({ env: { PTYARD_PROCESSES: "ps", PTYARD_DAEMON_NODE_OPTIONS: preloading("xnu.showExits()") } })
    const request = { name: "s", command: "python3", args: ["-c", program, ...args], cwd: cli.cwd, baseEnv: cli.env }
    await cli.call("create", { ...request, hold: args.length > 0 })
    await expect.poll(() => existsSync(join(cli.cwd, "ready"))).toBe(true)
    return cli
  }

  test("ends in a stop while a reader holds the output back, and loses none of it", async () => {
    const cli = await start("fill")
    await cli.call("stop", { id: "s" })
    expect(await cli.info("s")).toMatchObject({ exitCode: 7, survivors: [] })
    await cli.shows("s", "last")
  })

  test("ends after a signal while Ctrl-S has stopped the output", async () => {
    const cli = await start()
    await cli.keys("s", "C-s")
    await cli.call("signal", { id: "s", signal: "SIGTERM" })
    await expect.poll(() => cli.info("s")).toMatchObject({ exitCode: 7 })
  })

  test("ends under a keeper that has no daemon to read it", async () => {
    const cwd = tempFolder()
    const order = { id: cwd, command: "python3", args: ["-c", program], cwd, env: process.env, cols: 80, rows: 24 }
    const body = `const [{ makeRuns }, { loadSharing }, { fork }] = await Promise.all(["keeper/runs", "process/libc", "pty/native"].map(core))
      let onExit
      const exit = new Promise((resolve) => (onExit = (code, signal) => resolve(signal)))
      const runs = makeRuns(loadSharing(), (launch, size) => fork(launch, size, onExit), () => {})
      runs.spawn({ ...${JSON.stringify(order)}, spoolBytes: 1 })
      while (!require("fs").existsSync(${JSON.stringify(join(cwd, "ready"))})) await require("timers/promises").setTimeout(20)
      await runs.endAll()
      return exit`
    expect(await evaluate("xnu.showExits()", body, { PTYARD_PROCESSES: "ps" })).not.toBe(9)
  })
})

describe.runIf(process.platform === "linux")("as macOS", () => {
  const asMac = "xnu.replaceCalls({ sysctl: xnu.sysctl }); xnu.pretendMac()"

  test("a process keeps its tags, name and arguments, whatever its title or path", async () => {
    const folder = join(tempFolder(), "My Tools é")
    mkdirSync(folder)
    symlinkSync("/bin/sh", join(folder, "a shell"))
    const env = { PTYARD_TAGS: "a,b", ARGC: "3" }
    const titled = (title) => [
      process.execPath,
      ["-e", `process.title = "${title}"; console.log(); process.stdin.resume()`],
    ]
    const started = [
      titled("npm run dev"),
      titled("node: worker /srv/app"),
      [join(folder, "a shell"), ["-c", "trap '' HUP; echo A=1; read x"]],
    ].map(([command, args]) => startProcess(command, args, { env, input: null }))
    await expect.poll(() => started.every(({ stdout }) => stdout())).toBe(true)
    const body = `const rows = await (await core("process/ps")).readPs()
      return ${JSON.stringify(started.map(({ child }) => child.pid))}.map((pid) => rows.find((row) => row.pid === pid))
        .map(({ name, tags, argv, signals }) => ({ name, tags, argv: argv(), ignoresHup: signals().ignored % 2 === 1 }))`
    const tags = ["a", "b"]
    expect(await evaluate(asMac, body)).toMatchObject([
      { name: "npm run dev", tags, argv: ["npm run dev", "", ""] },
      { name: "node", tags },
      {
        name: "a shell",
        tags,
        argv: [join(folder, "a shell"), "-c", "trap '' HUP; echo A=1; read x"],
        ignoresHup: true,
      },
    ])
  })

  test("only Apple's bash goes without marks, however a bash is named", async () => {
    const [brew, links] = [tempFolder(), tempFolder()]
    writeFileSync(join(brew, "bash"), "", { mode: 0o755 })
    symlinkSync("/bin/bash", join(links, "bash"))
    const launches = [
      ["bash", `${brew}:/bin`],
      [join(brew, "bash"), "/bin"],
      ["bash", `/bin:${brew}`],
      ["bash", links],
    ].map(([command, PATH]) => ({ command, args: ["-l"], cwd: "/", env: { PATH } }))
    const body = `const { withMarks } = await core("shell/scripts")
      return ${JSON.stringify(launches)}.map((launch) => withMarks(launch, () => "token") !== undefined)`
    expect(await evaluate(asMac, body)).toEqual([true, true, false, false])
  })

  test("free terminals are counted", async () => {
    const preload = `const [fs, childProcess] = [require("fs"), require("child_process")]
      const [{ readdirSync }, { spawn }] = [fs, childProcess]
      fs.readdirSync = (path, ...rest) => path === "/dev" ? ["tty", "ttys0", "ttysf", "ttys000", "ttys017"] : readdirSync(path, ...rest)
      childProcess.spawn = (tool, args, options) => spawn("echo", [[tool, ...args].join(" ") === "sysctl -n kern.tty.ptmx_max" ? "511" : ""], options)
      ${asMac}`
    const body = `return (await core("pty/free-terminals")).freeTerminals()`
    expect(await evaluate(preload, body)).toEqual({ free: 509, sysctl: "kern.tty.ptmx_max" })
  })

  test("the dashboard copies through pbcopy too, unless it runs over ssh", async () => {
    const tools = tempFolder()
    writeFileSync(join(tools, "pbcopy"), '#!/bin/sh\n{ echo "$LC_ALL"; cat; } >> "$0.got"', { mode: 0o755 })
    const program = `import { Effect } from "effect"
      import { openTty } from "./dist/tty/tty.js"
      Object.defineProperty(process, "platform", { value: "darwin" })
      process.stdin.setRawMode = () => process.stdin
      await Effect.runPromise(Effect.scoped(Effect.map(openTty({ onData() {}, onResize() {}, onHangUp() {} }), (tty) => {
        tty.copy("é here")
        process.env.SSH_CONNECTION = "from afar"
        tty.copy("there")
      })))`
    const options = { cwd: join(root, "packages/dashboard"), env: { PATH: `${tools}:${process.env.PATH}` } }
    const { stdout, stderr } = await startProcess(process.execPath, ["--input-type=module", "-e", program], options)
      .done
    expect([stderr, stdout.split("\x1b]52;c;").length - 1]).toEqual(["", 2])
    expect(readFileSync(join(tools, "pbcopy.got"), "utf8")).toBe("en_US.UTF-8\né here")
  })

  test("a port's claim is the same file with and without TMPDIR", async () => {
    const port = 100_000 + process.pid
    onTestFinished(() => rmSync(`/tmp/ptyard-port-${port}`, { force: true }))
    const body = `const claim = (await core("supervisor/port-claims")).ClaimPort.defaultValue()
      const { Effect } = await import(require.resolve("effect", { paths: [${JSON.stringify(join(root, "packages/core"))}] }))
      return typeof (await Effect.runPromise(claim(${port})))`
    expect(await evaluate(asMac, body, { TMPDIR: tempFolder() })).toBe("function")
    expect(existsSync(`/tmp/ptyard-port-${port}`)).toBe(true)
  })
})
