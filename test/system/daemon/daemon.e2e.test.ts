import { once } from "node:events"
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs"
import { connect, createServer } from "node:net"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { protocol } from "../../../packages/core/src/protocol/greeting.ts"
import { bin, makeCli, startProcess } from "../../support/cli.ts"
import { isAlive, processesWith, tempFolder, uniqueSeconds } from "../../support/system.ts"

const socketOf = (cli) => join(cli.home, "run/daemon.sock")

/** A program on the remote layer, in a process of its own. */
const client = (cli, body) => {
  const source = `
    import { Session, Sessions } from "@ptyard/core"
    import { RemoteSessions } from "@ptyard/core/remote"
    import { Effect } from "effect"
    await Effect.gen(function* () { ${body} }).pipe(Effect.scoped, Effect.provide(RemoteSessions.layer), Effect.runPromise)`
  return startProcess(process.execPath, ["--input-type=module", "-e", source], {
    cwd: import.meta.dirname,
    env: cli.env,
  })
}

test("ten first commands at once give one daemon and ten sessions, over a stale socket and lock", async () => {
  const cli = makeCli()
  mkdirSync(join(cli.home, "run"), { recursive: true, mode: 0o755 })
  for (const name of ["daemon.sock", "lock-stale"]) writeFileSync(join(cli.home, "run", name), "")
  await Promise.all(Array.from({ length: 10 }, () => cli.ok("start", "--", "cat")))
  expect(new Set((await cli.list()).map(({ name }) => name)).size).toBe(10)
  const pids = [await cli.daemonPid(), await cli.keeperPid()]
  await expect.poll(() => new Set(processesWith(cli.home))).toEqual(new Set(pids))
  expect(statSync(join(cli.home, "run")).mode & 0o777).toBe(0o700)
})

test("a home of any length works, and two that begin alike stay apart", async () => {
  const base = join(tempFolder(), "x".repeat(120), "y".repeat(120))
  const [one, two] = ["a", "b"].map((name) => makeCli({ home: join(base, name) }))
  await one.sh("only", "cat")
  expect([(await one.list()).length, (await two.list()).length]).toEqual([1, 0])
  expect(statSync(JSON.parse(await one.ok("daemon", "status", "--json")).socket).isSocket()).toBe(true)
})

test("a daemon that cannot start says why", async () => {
  const file = join(tempFolder(), "file")
  writeFileSync(file, "")
  expect(await makeCli({ home: join(file, "home") }).run(["ls"])).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("ENOTDIR"),
  })
  const cli = makeCli()
  const result = await cli.run(["ls"], { env: { PTYARD_DAEMON_NODE_OPTIONS: "--require /no/such/hook" } })
  expect(result).toMatchObject({ code: 4, stderr: expect.stringMatching(/cannot start the daemon: .*no\/such\/hook/) })
})

test("a session gets the environment and folder of its caller, not the daemon's", async () => {
  const cli = makeCli()
  await cli.run(["daemon", "start"], { env: { V: "one", ONLY_DAEMON: "leak" } })
  const cwd = tempFolder()
  await cli.run(["start", "-n", "v", "--size", "200x5", "--", "sh", "-c", "echo $V$ONLY_DAEMON $(pwd)"], {
    env: { V: "two" },
    cwd,
  })
  await cli.ok("wait", "v", "--exit")
  expect(await cli.ok("screen", "v")).toBe(`two ${cwd}`)
})

test("when daemon and keeper are killed, waiters fail, and the next daemon ends what is left and has the logs", async () => {
  const cli = makeCli()
  const time = uniqueSeconds()
  await cli.sh(
    "api",
    'trap "" HUP TERM; perl -MPOSIX -e "fork and exit; setsid; exec qw(sleep $T)"; echo before; sleep $T',
    "-e",
    `T=${time}`,
  )
  await cli.shows("api", "before")
  const follower = cli.start(["logs", "-f", "api"])
  await expect.poll(follower.stdout).toBe("before\n")
  await cli.crashBoth()
  expect(await follower.done).toMatchObject({ code: 4, stderr: expect.stringContaining("lost the connection") })
  expect(await cli.info("api")).toMatchObject({ status: "exited", endedBy: "daemon-crash" })
  await expect.poll(() => processesWith(time)).toEqual([])
  expect(await cli.ok("ls")).toContain("daemon crash")
  expect([await cli.ok("logs", "api"), await cli.ok("screen", "api")]).toEqual(["before", "before"])
  expect((await cli.run(["wait", "api", "--exit"])).code).toBe(4)
})

test("a session that ended long ago is removed with its folder, and a recent one stays", async () => {
  const cli = makeCli()
  const id = await cli.sh("recent", "true")
  await cli.ok("wait", id, "--exit")
  await cli.ok("daemon", "stop")
  const folderOf = (name) => join(cli.home, "sessions", name)
  const record = JSON.parse(readFileSync(join(folderOf(id), "session.json"), "utf8"))
  mkdirSync(folderOf("old"))
  const info = { ...record.info, name: "old", endedAt: 1 }
  writeFileSync(join(folderOf("old"), "session.json"), JSON.stringify({ ...record, info }))

  await cli.sh("newest", "true")
  await expect.poll(() => existsSync(folderOf("old"))).toBe(false)
  expect((await cli.list()).map(({ name }) => name)).toEqual(["recent", "newest"])
})

test("daemon stop lets sessions clean up, and returns when all is gone", async () => {
  const cli = makeCli()
  await cli.sh("tidy", "trap 'echo cleaned up; exit 0' TERM; echo up; while :; do sleep 0.1; done")
  await cli.shows("tidy", "up")
  const [pid, session] = [await cli.daemonPid(), await cli.info("tidy")]
  await cli.ok("daemon", "stop")
  expect(isAlive(session.pid)).toBe(false)
  await expect.poll(() => isAlive(pid)).toBe(false)
  expect(readdirSync(join(cli.home, "run"))).toEqual([])
  expect(await cli.run(["daemon", "status", "--json"])).toMatchObject({
    code: 4,
    stdout: expect.stringContaining('"running":false'),
  })
  expect(await cli.info("tidy")).toMatchObject({ exitCode: 0, endedBy: "stop" })
  expect(await cli.ok("logs", "tidy")).toContain("cleaned up")
})

test("a daemon that was started from inside a session outlives that session", async () => {
  const [outer, inner] = [makeCli(), makeCli()]
  await outer.sh("host", `PTYARD_HOME='${inner.home}' '${process.execPath}' '${bin}' start -n kept -- cat; cat`)
  await outer.shows("host", "pty_")
  const pid = await inner.daemonPid()
  await outer.ok("kill", "host")
  expect([await inner.daemonPid(), (await inner.info("kept")).status]).toEqual([pid, "running"])
})

test("a daemon of another protocol is named, left alone, and can still be stopped", async () => {
  const cli = makeCli()
  mkdirSync(join(cli.home, "run"), { recursive: true })
  const heard = []
  const server = createServer((socket) => {
    socket
      .on("error", () => {})
      .on("data", (data) => {
        heard.push(JSON.parse(data).wants)
        socket.end()
      })
    socket.write(`${JSON.stringify({ ptyard: "9.0.0", protocol: 99, pid: 1, socket: "", stopping: false })}\n`)
  })
  await once(server.listen(socketOf(cli)), "listening")
  onTestFinished(() => {
    server.close()
  })
  expect(await cli.run(["ls"])).toMatchObject({
    code: 4,
    stdout: "",
    stderr: expect.stringMatching(/9\.0\.0.*ptyard daemon stop/),
  })
  expect(heard).toEqual([])
  expect(await cli.ok("daemon", "status")).toContain("9.0.0")
  await cli.ok("daemon", "stop")
  expect(heard).toEqual(["stop"])
})

test("a daemon that dies just after its greeting fails the call, and hangs nobody", async () => {
  const cli = makeCli()
  mkdirSync(join(cli.home, "run"), { recursive: true })
  const greeting = JSON.stringify({ ptyard: "0.1.0", protocol, pid: 1, socket: "", stopping: false })
  const server = createServer((socket) => socket.on("error", () => {}).write(`${greeting}\n`, () => socket.destroy()))
  await once(server.listen(socketOf(cli)), "listening")
  onTestFinished(() => {
    server.close()
  })
  expect(await cli.run(["ls"])).toMatchObject({ code: 4, stderr: expect.stringContaining("lost the connection") })
})

test("garbage, an oversized frame and a silent client harm no other", async () => {
  const cli = makeCli()
  await cli.sh("api", "cat")
  const pid = await cli.daemonPid()
  const hello = Buffer.from(`{"protocol":${protocol},"wants":"rpc"}\n`)
  const terminal = Buffer.from(`{"protocol":${protocol},"wants":"terminal"}\n{"id":"api"}\n\x01\0\0\0\x02{]`)
  const noise = Buffer.from(Uint32Array.from({ length: 50_000 }, (_, index) => Math.imul(index + 1, 2654435761)).buffer)
  const huge = Buffer.concat([hello, Buffer.from([0xff, 0xff, 0xff, 0x7f]), Buffer.alloc(17e6, 1)])
  for (const bytes of [Buffer.alloc(0), noise, Buffer.alloc(3e6, "x"), Buffer.concat([hello, noise]), huge, terminal]) {
    const socket = connect(socketOf(cli)).on("error", () => {})
    onTestFinished(() => {
      socket.destroy()
    })
    await new Promise((resolve) => socket.write(bytes, resolve))
  }
  await cli.ok("send", "api", "fine")
  await cli.shows("api", "fine")
  expect(await cli.daemonPid()).toBe(pid)
})

test("a scoped session can be typed into by others, and ends with a client that got SIGKILL", async () => {
  const cli = makeCli()
  const program = client(
    cli,
    `yield* (yield* Sessions).create({ command: "cat", name: "kept" })
     const session = yield* Session.spawn({ command: "cat", name: "scoped" })
     console.log("spawned")
     yield* session.waitFor({ text: "hello", screen: true })
     console.log("heard")
     yield* session.awaitExit`,
  )
  await expect.poll(program.stdout).toContain("spawned")
  await cli.ok("send", "scoped", "hello")
  await expect.poll(program.stdout).toContain("heard")
  const { pid } = await cli.info("scoped")
  program.child.kill("SIGKILL")
  await expect.poll(async () => (await cli.list()).map(({ name }) => name)).toEqual(["kept"])
  expect(isAlive(pid)).toBe(false)
})

test("a lost daemon is a typed error, and the next session starts a new one", async () => {
  const cli = makeCli()
  const program = client(
    cli,
    `const session = yield* Session.spawn({ command: "cat" })
     console.log("spawned")
     console.log((yield* Effect.flip(session.awaitExit))._tag)
     console.log((yield* Effect.flip(session.info))._tag)
     console.log((yield* (yield* Session.spawn({ command: "true" })).awaitExit).exitCode)`,
  )
  await expect.poll(program.stdout).toContain("spawned")
  await cli.crashBoth()
  expect(await program.done).toMatchObject({ code: 0, stdout: "spawned\nUnreachable\nUnreachable\n0\n" })
})

test("a deleted socket is made again, and a deleted home stops everything", async () => {
  const cli = makeCli()
  await cli.sh("api", "cat")
  const [pid, session] = [await cli.daemonPid(), await cli.info("api")]
  rmSync(socketOf(cli))
  expect((await cli.info("api")).status).toBe("running")
  renameSync(cli.home, `${cli.home}-gone`)
  await expect.poll(() => [pid, session.pid].filter(isAlive)).toEqual([])
  expect(existsSync(cli.home)).toBe(false)
})

test("a deleted working folder is a clear error, and leaves the running program alone", async () => {
  const cli = makeCli()
  const cwd = join(cli.cwd, "work")
  mkdirSync(cwd)
  await cli.sh("api", "echo up; cat", "--cwd", "work")
  await cli.shows("api", "up")
  rmSync(cwd, { recursive: true })
  expect(await cli.run(["restart", "api"])).toMatchObject({
    code: 126,
    stderr: expect.stringContaining(`${cwd} does not exist`),
  })
  expect((await cli.info("api")).status).toBe("running")
})

test("out of descriptors, a start fails clearly, and what runs can still be stopped", async () => {
  const cli = makeCli()
  await startProcess("sh", ["-c", 'ulimit -n 64; exec "$@"', "sh", process.execPath, bin, "daemon", "start"], {
    env: cli.env,
  }).done
  const program = client(
    cli,
    `const sessions = yield* Sessions
     const error = yield* Effect.flip(Effect.forever(sessions.create({ command: "cat", inherit: { limits: { nofile: [64, 64] } } })))
     for (const { id } of yield* sessions.list()) yield* sessions.remove({ id })
     console.log(error.reason, (yield* sessions.create({ command: "cat" })).status)`,
  )
  expect(await program.done).toMatchObject({ stdout: "no-resources running\n" })
})
