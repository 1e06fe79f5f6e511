import { Hosts, Session, Sessions } from "@ptyard/core"
import { RemoteSessions } from "@ptyard/core/remote"
import { Effect, ManagedRuntime, Stream } from "effect"
import { execFileSync } from "node:child_process"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { makeCli, startProcess } from "../../support/cli.ts"
import { startServe } from "../../support/http.ts"
import { runOn, sh } from "../../support/layers.ts"
import { hasSshd, startHosts } from "../../support/sshd.js"
import { isAlive, tempFolder } from "../../support/system.ts"

if (!hasSshd) console.warn("The tests of other hosts were skipped: OpenSSH's ssh and sshd are not installed.")

const setUp = async (names = ["a"], options = {}) => {
  const net = await startHosts(names, options)
  onTestFinished(net.stop)
  const cli = makeCli({ env: { ...net.env, WHERE: "here", ONLY_HERE: "yes" } })
  const on = (host, ...args) => cli.ok("--host", host, ...args)
  const start = (host, name, script) => on(host, "start", "-n", name, "--", "sh", "-c", script)
  return { ...net.hosts, net, cli, on, start }
}
const both = ["--host", "a", "--host", "b"]

/** Runs a command on both hosts, again while one is left out for connecting over 3 s after the other. */
const onBoth = async (cli, ...args) => {
  let result
  await expect
    .poll(async () => (result = await cli.run([...both, ...args])).stderr)
    .not.toMatch(/no answer yet|not answered yet/)
  return result
}

describe.skipIf(!hasSshd)("one other host", () => {
  it("runs the session commands there, with that host's environment and folders", async () => {
    const { a, cli, on } = await setUp()
    mkdirSync(join(a.home, "sub"))
    const script = 'echo "$WHERE [$ONLY_HERE] $V $PWD"; read x; echo "got $x"; exit 7'
    await on("a", "start", "-n", "s", "--cwd", "sub", "-e", "V=given", "--size", "200x10", "--", "sh", "-c", script)
    await on("a", "wait", "s", "--text", "/sub")
    await on("a", "send", "s", "é; $x", "--enter")
    expect((await cli.run(["--host", "a", "wait", "s", "--exit"])).code).toBe(7)
    const text = `a [] given ${a.home}/sub\né; $x\ngot é; $x`
    const [screen, logs, unknown] = await Promise.all([
      on("a", "screen", "s"),
      on("a", "logs", "s"),
      cli.run(["--host", "a", "stop", "t"]),
    ])
    expect([screen, unknown.code]).toEqual([text, 3])
    expect(logs).toContain(text)
    expect(existsSync(cli.home)).toBe(false)

    const { pid } = JSON.parse(await on("a", "daemon", "status", "--json"))
    await on("a", "daemon", "stop")
    await expect.poll(() => isAlive(pid)).toBe(false)
    await expect.poll(a.connections).toBe(0)
  })

  it("reads an agent's record there", async () => {
    const { on } = await setUp()
    const standIn = join(import.meta.dirname, "../../../examples/stand-in-agent.js")
    await on("a", "start", "-n", "bot", "--", process.execPath, standIn)
    const answer = JSON.parse(await on("a", "ask", "bot", "cats", "--json"))
    expect(answer).toMatchObject({ source: "record", reply: expect.stringMatching(/^You asked about "cats".*all\.$/) })
  })

  it("puts the terminal back when the connection is cut in mid-attach, and the session runs on", async () => {
    const { a, cli, on, start } = await setUp()
    await start("a", "s", "printf '\\033[?1049h\\033[?1000h\\033[?25lfull screen\\n'; cat")
    const terminal = await cli.shell(
      'before=$(stty -g); ptyard --host a attach s; echo "code $?"; [ "$before" = "$(stty -g)" ] && echo restored; read x; ptyard --host a attach s; echo "then $?"; cat',
    )
    await terminal.shows("full screen")
    await terminal.type("one\r")
    await terminal.shows("one\none")
    await a.cut()
    const screen = await terminal.shows("restored")
    expect(screen.text).toContain("lost the connection to the daemon on a\ncode 4")
    expect(screen).toMatchObject({ modes: { alternateScreen: false, mouse: "none" }, cursor: { visible: true } })
    await expect
      .poll(async () => JSON.parse(await on("a", "ls", "--json")))
      .toMatchObject([{ status: "running", viewers: 0 }])

    await terminal.type("\r")
    await terminal.shows("one\none")
    await terminal.type("\x1c")
    await terminal.shows("then 0")
  })

  it("is not troubled by a login script that prints, nor by a config that asks for a terminal and a command", async () => {
    const { a, on } = await setUp(["a"], { settings: "RequestTTY force\nRemoteCommand false" })
    writeFileSync(
      join(a.home, "profile"),
      `echo Welcome; echo noise >&2; echo '{"json": 1}'; printf '\\033[1m\\377 no newline'`,
    )
    expect(await on("a", "ls", "--json")).toBe("[]")
  })

  it("shows why ssh or the far side failed, with exit code 4", async () => {
    const { a, cli, net } = await setUp()
    const failure = async (env = {}) => {
      const { code, stdout, stderr } = await cli.run(["--host", "a", "ls"], { env })
      expect([code, stdout], stderr).toEqual([4, ""])
      expect(stderr).toMatch(/^ptyard: cannot reach a: .*\n$/)
      return stderr
    }
    rmSync(a.program)
    writeFileSync(join(a.home, "login"), '#!/bin/sh\nPATH=$HOME/bin; eval "$SSH_ORIGINAL_COMMAND"')
    expect(await failure()).toMatch(/ptyard: (command )?not found; install ptyard/)
    writeFileSync(join(net.root, "user_key.pub"), "")
    expect(await failure()).toContain("Permission denied")
    writeFileSync(join(net.root, "known_hosts"), "")
    expect(await failure()).toContain("Host key verification failed")
    await a.down()
    expect(await failure()).toContain("Connection refused")
    expect(await failure({ PATH: cli.cwd })).toContain("cannot run ssh")
    // What it leaves behind holds its pipes open, until we close ours.
    expect(await failure({ PTYARD_SSH: "exec 3<&0; cat <&3 & echo gave up >&2; exit 1; :" })).toContain("gave up")
  })

  it("lets ssh ask for a passphrase on the terminal", async () => {
    const { cli, net } = await setUp()
    execFileSync("ssh-keygen", ["-p", "-P", "", "-N", "throwaway", "-f", join(net.root, "user_key")])
    const terminal = await cli.shell('ptyard --host a ls --json </dev/null; echo "code $?"; cat', {
      env: { SSH_ASKPASS_REQUIRE: "never" },
    })
    await terminal.shows("Enter passphrase")
    await terminal.type("throwaway\r")
    await terminal.shows("[]\ncode 0")
  })

  it("takes its command line from PTYARD_SSH, and hands it no name that reads as an option or a command", async () => {
    const { cli, net } = await setUp()
    const env = { PTYARD_SSH: `touch ran; ${net.ssh.join(" ")} -o 'ConnectTimeout 60'` }
    const names = ["-oBatchMode=yes", "me@-v", "a b", "a;b", "$(b)", ""]
    for (const { code, stderr } of await Promise.all(names.map((name) => cli.run([`--host=${name}`, "ls"], { env })))) {
      expect([code, stderr]).toEqual([2, expect.stringContaining("is not a host name")])
    }
    expect(existsSync(join(cli.cwd, "ran"))).toBe(false)
    expect(await cli.run(["--host", "a", "ls", "--json"], { env })).toMatchObject({ code: 0, stdout: "[]\n" })
    expect(existsSync(join(cli.cwd, "ran"))).toBe(true)
  })

  it("leaves out the forwardings and commands that a host's config has for a login", async () => {
    const folder = tempFolder()
    const settings = `PermitLocalCommand yes
      LocalCommand touch ${folder}/ran
      ExitOnForwardFailure yes
      LocalForward ${folder}/local ${folder}/nowhere
      RemoteForward ${folder}/remote ${folder}/nowhere`
    const { on, net } = await setUp(["a"], { settings })
    expect([await on("a", "ls", "--json"), readdirSync(folder)]).toEqual(["[]", []])
    await startProcess(net.ssh[0], [...net.ssh.slice(1), "a", "true"]).done
    expect(readdirSync(folder)).toEqual(expect.arrayContaining(["ran", "remote"]))
  })

  it("is served over HTTP here, also after its connection was cut", async () => {
    const { a, cli } = await setUp()
    const api = await startServe(cli, { before: ["--host", "a"] })
    const id = await api.sh('echo "on $WHERE"; cat')
    const viewer = await api.connect(id)
    await viewer.shows("on a")
    await a.cut()
    expect(await viewer.closed).toEqual({ code: 1011, reason: "lost the connection to the daemon on a" })
    await (await api.connect(id)).shows("on a")
  })

  it("is a layer over any command, and loses no byte", async () => {
    const { net } = await setUp()
    const layer = RemoteSessions.layerCommand({ argv: [...net.ssh, "a", "ptyard", "daemon", "proxy"] })
    const output = await runOn(layer, function* () {
      const session = yield* Session.spawn(sh("echo $WHERE; seq 500000", { hold: true }))
      return Buffer.concat(yield* Stream.runCollect(session.output)).toString()
    })
    expect(output === `a\r\n${Array.from({ length: 500_000 }, (_, index) => `${index + 1}\r\n`).join("")}`).toBe(true)
  })

  it("sends each key without waiting for the reply to the last", async () => {
    const { a, cli, start } = await setUp()
    await start("a", "s", "stty raw -echo; echo ready; cat > typed")
    const terminal = await cli.terminal(["--host", "a", "attach", "s"])
    await terminal.shows("ready")
    a.freeze("replies")
    let typed = ""
    for (const key of "abcde") {
      await terminal.type(key)
      typed += key
      await expect.poll(() => readFileSync(join(a.home, "typed"), "utf8")).toBe(typed)
    }
  })
})

describe.skipIf(!hasSshd)("several hosts", () => {
  it("share one ls, and a name that two have needs its host", async () => {
    const { cli, start } = await setUp(["a", "b"])
    await Promise.all([
      start("a", "api", "echo on a; cat"),
      start("b", "api", "echo on b; cat"),
      start("b", "db", "echo db; cat"),
    ])
    const listed = JSON.parse((await onBoth(cli, "ls", "--json")).stdout)
    expect(listed.map(({ host, name }) => `${host}:${name}`).sort()).toEqual(["a:api", "b:api", "b:db"])
    await expect.poll(() => onBoth(cli, "screen", "b:api")).toMatchObject({ code: 0, stdout: "on b\n" })
    await expect.poll(() => onBoth(cli, "screen", "db")).toMatchObject({ code: 0, stdout: "db\n" })
    await expect
      .poll(() => onBoth(cli, "screen", "api"))
      .toMatchObject({ code: 3, stderr: expect.stringContaining("a:api, b:api") })
  })

  it("take a process's name for its replicas, on one host or on each", async () => {
    const { a, b, cli, on, start } = await setUp(["a", "b"])
    const stack = { name: "s", processes: { web: { command: "sleep 600", replicas: 2 } } }
    for (const [name, host] of Object.entries({ a, b })) {
      writeFileSync(join(host.home, "ptyard.yaml"), JSON.stringify(stack))
      await start(name, "up", "ptyard up -d")
      await on(name, "wait", "up", "--exit")
    }
    const sessionsOf = async (...args) =>
      JSON.parse((await onBoth(cli, ...args, "--json")).stdout)
        .map(({ host, name, run }) => `${host}:${name} ${run}`)
        .toSorted()

    expect(await onBoth(cli, "send", "*:web", "x")).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("name one: web-0, web-1"),
    })
    expect(await sessionsOf("restart", "a:web")).toEqual(["a:web-0 2", "a:web-1 2"])
    expect(await sessionsOf("stop", "*:web")).toEqual(["a:web-0 2", "a:web-1 2", "b:web-0 1", "b:web-1 1"])
  })

  it("list the hosts that answer, and name one that is silent or down", async () => {
    const { b, cli, start } = await setUp(["a", "b"])
    await start("a", "api", "echo hello; cat")
    b.freeze()
    const rows = expect.stringMatching(/^HOST .*\na +api +running.*\n$/)
    expect(await cli.run([...both, "ls"])).toMatchObject({
      code: 4,
      stdout: rows,
      stderr: "ptyard: b is down: no answer yet\n",
    })
    await expect.poll(b.connections).toBe(0)

    await b.down()
    const stderr = expect.stringContaining("Connection refused")
    expect(await onBoth(cli, "ls")).toMatchObject({ code: 4, stdout: rows, stderr })
    expect(await onBoth(cli, "grep", "hello")).toMatchObject({
      stdout: expect.stringContaining("hello"),
      stderr,
    })
    expect(await onBoth(cli, "wait", "api", "--text", "hello")).toMatchObject({ code: 4, stderr })
    expect((await onBoth(cli, "wait", "a:api", "--text", "hello")).code).toBe(0)
    // It may well be on the host that is down, so this is not "no such session".
    expect(await onBoth(cli, "screen", "db")).toMatchObject({ code: 4, stderr })
  })

  it("share a dashboard, where a host that was silent, then down, comes back with its session still running", async () => {
    const { b, cli, start } = await setUp(["a", "b"])
    const counter = "echo on b; n=0; while read x; do echo line $((n += 1)); done"
    await Promise.all([start("a", "api", "cat"), start("b", "db", counter)])
    b.freeze()
    const board = await cli.terminal(both, { size: { cols: 140, rows: 30 } })
    await expect.poll(board.text).toMatch(/@a +up[^]*api[^]*@b +connecting/)
    await b.down()
    await b.up()
    await expect.poll(board.text).toMatch(/@b +up.*\n.*● db/)
    await board.type("j")
    await board.shows("│on b")
    await board.type("i\r")
    await board.shows("line 1")
    await board.type("\x1c")

    await b.down()
    await expect.poll(board.text).toMatch(/@a +up[^]*@b +down[^]*\? db/)
    await makeCli({ home: b.state }).ok("keys", "db", "Enter")
    await b.up()
    await expect.poll(board.text).toMatch(/@b +up/)
    await board.shows("line 2")
  })

  it("go on in logs -f while one is away, which then brings what it printed meanwhile, once", async () => {
    const { b, cli, on, start } = await setUp(["a", "b"])
    await Promise.all(["a", "b"].map((host) => start(host, "api", "stty -echo; echo first; cat")))
    const logs = cli.start([...both, "logs", "-f", "api"])
    await expect.poll(() => logs.stdout().match(/first/g)).toHaveLength(2)
    await b.down()
    await expect.poll(logs.stderr).toContain("b:api is not being followed")
    await makeCli({ home: b.state }).ok("send", "api", "meanwhile", "--enter")
    await on("a", "send", "api", "still here", "--enter")
    await b.up()
    await expect
      .poll(() => logs.stdout().trim().split("\n").sort())
      .toEqual(["a:api | first", "a:api | still here", "b:api | first", "b:api | meanwhile"])
  })

  it("mark a host that falls silent, fail its requests at once, and tell followers what they missed", async () => {
    const { b, net } = await setUp(["a", "b"])
    vi.stubEnv("PTYARD_SSH", net.ssh.join(" "))
    const runtime = ManagedRuntime.make(RemoteSessions.layerHosts(["a", "b"]))
    onTestFinished(() => {
      vi.unstubAllEnvs()
      return runtime.dispose()
    })
    const run = runtime.runPromise
    const sessions = await run(Effect.service(Sessions))
    const states = async () => (await run(Effect.flatMap(Hosts, Stream.runHead))).value.map(({ state }) => state)
    const events = []
    runtime.runFork(
      Stream.runForEach(sessions.events({ listed: true }), (event) => Effect.sync(() => events.push(event.type))),
    )
    const [, { id }] = await Promise.all(["a", "b"].map((host) => run(sessions.create({ host, command: "cat" }))))
    await expect.poll(() => events.filter((type) => type === "pty.created")).toHaveLength(2)
    // A follower that comes later is told at once of all that the links have brought.
    const first = await run(Stream.runHead(sessions.events({ listed: true })))
    expect(first.value.properties.sessions).toMatchObject([{ host: "a" }, { host: "b", id }])

    b.freeze()
    expect(await run(sessions.list())).toMatchObject([{ host: "a" }])
    expect(await states()).toEqual(["up", "down"])
    expect(await run(Effect.flip(sessions.screen({ id })))).toMatchObject({
      message: "the daemon on b has stopped answering",
    })

    await b.down()
    await makeCli({ home: b.state }).ok("title", id, "meanwhile")
    await b.up()
    await expect.poll(states).toEqual(["up", "up"])
    expect(await run(sessions.get({ id }))).toMatchObject({ host: "b", title: "meanwhile", status: "running" })
    await expect.poll(() => events).toContain("pty.missed")
  })
})
