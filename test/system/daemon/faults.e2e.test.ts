// Hostile output and a machine that has run out, each beside a session that must go on answering.
import { spawnSync } from "node:child_process"
import { createHash } from "node:crypto"
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { bin, makeCli, startProcess } from "../../support/cli.ts"
import { tempFolder } from "../../support/system.ts"

const digest = (data) => createHash("sha256").update(data).digest("hex")

/** Starts a bystander, and gives a check that it still answers. */
const startBystander = async (cli) => {
  await cli.sh("bystander", 'while read -r line; do echo "got $line"; done')
  let round = 0
  return async () => {
    round++
    await cli.send("bystander", `ping${round}\n`)
    await cli.call("wait", { id: "bystander", conditions: [{ text: `got ping${round}` }], timeout: "60 seconds" })
  }
}

const repeated = (text, bytes) => () => Buffer.alloc(bytes - (bytes % Buffer.byteLength(text)), text)
const seededBytes = (bytes) => () => createHash("shake256", { outputLength: bytes }).update("ptyard").digest()

describe("hostile output", () => {
  it.each([
    ["60 MB with no newline", repeated("x", 60e6)],
    ["an escape string that never ends", () => Buffer.concat([Buffer.from("\x1b]0;"), Buffer.alloc(5e6, "x")])],
    ["random bytes", seededBytes(1e6)],
    ["bells, titles and queries", repeated("\x07\x1b]0;title\x07\x1b]9;news\x07\x1b[6n\x1b[c\x1b]11;?\x07", 1e6)],
  ])("%s, from a program that never reads", async (_, make) => {
    const cli = makeCli()
    const answers = await startBystander(cli)
    // The cancel and the reset end whatever the flood left open.
    const output = Buffer.concat([make(), Buffer.from("\x18\x1bc\r\nTHE END\r\n")])
    writeFileSync(join(cli.cwd, "flood"), output)
    const script = "stty raw -echo; printf READY; until [ -e go ]; do sleep 0.05; done; cat flood; exec sleep 600"
    await cli.sh("flood", script, "--log-limit", "128MiB")
    const viewer = await cli.terminal(["attach", "flood", "--read-only"])
    await viewer.shows("READY")
    const waiting = cli.run(["wait", "flood", "--text", "THE END", "--timeout", "100s"])
    writeFileSync(join(cli.cwd, "go"), "")

    await answers()
    expect(await waiting).toMatchObject({ code: 0, stderr: "" })
    await viewer.shows("THE END")
    const [screen, lastLine, raw] = await Promise.all([
      cli.ok("screen", "flood"),
      cli.ok("logs", "flood", "-n", "1"),
      cli.run(["logs", "flood", "--raw"]),
      answers(),
    ])
    expect([screen, lastLine]).toEqual(["\nTHE END", "THE END"])
    expect(digest(raw.bytes)).toBe(digest(Buffer.concat([Buffer.from("READY"), output])))
  })

  it("takes turns with output that needs minutes to draw, and keeps all of it at a stop and in the next daemon", async () => {
    const cli = makeCli()
    const answers = await startBystander(cli)
    const output = repeated("\x1b#8\x1b[?1049h\x1b[?1049l\x1b[999 @", 60_000)()
    writeFileSync(join(cli.cwd, "flood"), output)
    await cli.sh("flood", "cat flood; touch printed; exec sleep 600", "--size", "1000x1000")
    await expect.poll(() => existsSync(join(cli.cwd, "printed")), { timeout: 60_000 }).toBe(true)
    await answers()
    expect((await cli.run(["logs", "flood", "--raw"])).bytes.length).toBeLessThan(output.length)
    await cli.ok("stop", "flood")
    await cli.ok("daemon", "stop")
    await cli.sh("ticker", "while :; do echo tick; sleep .002; done")
    const drawing = await cli.connected((sessions) => sessions.screen({ id: "flood" }))
    // The daemon answers others while it draws the stored screen, which takes it seconds.
    expect(await Promise.race([drawing.result, cli.shows("ticker", "tick")])).toMatchObject({ kind: "text" })
    await drawing.result
    await cli.ok("screen", "flood")
    expect(digest((await cli.run(["logs", "flood", "--raw"])).bytes)).toBe(digest(output))
  })
})

describe("a machine that has run out", () => {
  it("goes on with a full disk, says so, and stores again when there is room", async ({ skip }) => {
    const disk = tempFolder()
    const mounted = spawnSync("mount", ["-t", "tmpfs", "-o", "size=1m", "tmpfs", disk])
    skip(mounted.status !== 0, "mounting a tmpfs is not allowed here")
    onTestFinished(() => {
      spawnSync("umount", ["-l", disk])
    })
    const cli = makeCli({ home: join(disk, "home") })
    const answers = await startBystander(cli)
    await cli.sh("talker", "read x; seq 50000; read x; echo stored again; exec cat")
    const filler = join(disk, "filler")
    expect(() => writeFileSync(filler, Buffer.alloc(2 ** 21))).toThrow("ENOSPC")

    await cli.keys("talker", "Enter")
    await cli.shows("talker", "50000")
    await answers()
    expect((await cli.info("talker")).logError).toMatch(/no space left/i)
    expect(await cli.ok("ls")).toMatch(/talker.*log/)
    expect(readFileSync(join(cli.home, "daemon.log"), "utf8")).toMatch(/no space left/i)
    await cli.sh("late", "echo started; exec cat")
    await cli.shows("late", "started")

    rmSync(filler)
    await cli.keys("talker", "Enter")
    await cli.shows("talker", "stored again")
    const numbers = Array.from({ length: 50_000 }, (_, index) => `${index + 1}\n`).join("")
    const logs = await cli.run(["logs", "talker"])
    expect([logs.stdout === `\n${numbers}\nstored again\n`, logs.stderr]).toEqual([true, ""])

    await cli.ok("daemon", "stop")
    expect((await cli.list()).map(({ name }) => name).sort()).toEqual(["bystander", "late", "talker"])
  })

  it("stores a session that began and ended on a disk without inodes, once there are some", async ({ skip }) => {
    const disk = tempFolder()
    skip(
      spawnSync("mount", ["-t", "tmpfs", "-o", "nr_inodes=40", "tmpfs", disk]).status !== 0,
      "mounting is not allowed",
    )
    onTestFinished(() => {
      spawnSync("umount", ["-l", disk])
    })
    const cli = makeCli({ home: join(disk, "home") })
    await cli.ok("daemon", "start")
    const fillers = Array.from({ length: 40 }, (_, index) => join(disk, `${index}`))
    expect(() => fillers.forEach((path) => writeFileSync(path, ""))).toThrow("ENOSPC")
    await cli.sh("job", "echo all of it")
    await cli.succeeds("job")
    expect((await cli.info("job")).logError).toMatch(/no space left/i)

    for (const path of fillers) rmSync(path, { force: true })
    await expect.poll(async () => (await cli.info("job")).logError).toBeNull()
    process.kill(await cli.daemonPid(), "SIGKILL")
    expect(await cli.ok("logs", "job")).toBe("all of it")
  })

  it("prints more full logs than the daemon has descriptors for their files", async () => {
    const cli = makeCli()
    const limited = ["-c", 'ulimit -n 64 && exec "$@"', "sh", process.execPath, bin, "daemon", "start"]
    expect((await startProcess("sh", limited, { env: cli.env }).done).code).toBe(0)
    for (let number = 0; number < 20; number++) {
      const args = ["-c", `seq -f %075g 1000; echo end ${number}`]
      await cli.call(
        "awaitExit",
        await cli.call("create", {
          command: "sh",
          args,
          logLimit: 64 * 1024,
          inherit: { limits: { nofile: [64, 64] } },
        }),
      )
    }
    expect((await cli.ok("logs")).match(/end \d+/g)).toHaveLength(20)
  })

  it("fails a start with 126 in a deleted folder, also when no variable names it", async () => {
    const cli = makeCli()
    const script = 'mkdir gone; cd gone; rmdir ../gone; exec env -u PWD "$@"'
    const args = ["-c", script, "sh", process.execPath, bin, "start", "--", "cat"]
    const { code, stderr } = await startProcess("sh", args, { cwd: cli.cwd, env: cli.env }).done
    expect([code, stderr]).toEqual([126, 'ptyard: cannot run "cat": the working folder /(deleted) does not exist\n'])
  })

  it("fails a start with 126 when no terminal is left, and starts again when one is free", async ({ skip }) => {
    // The daemon gets a mount namespace with two terminals of its own; the machine's are not touched.
    const isolated = (...command) => [
      "-rm",
      "sh",
      "-c",
      'mount -t devpts -o newinstance,max=2,ptmxmode=666 devpts /dev/pts && mount --bind /dev/pts/ptmx /dev/ptmx && exec "$@"',
      "sh",
      ...command,
    ]
    skip(spawnSync("unshare", isolated("true")).status !== 0, "a private devpts is not allowed here")
    const cli = makeCli()
    const daemon = startProcess("unshare", isolated(process.execPath, bin, "daemon", "start"), { env: cli.env })
    expect((await daemon.done).code).toBe(0)
    const answers = await startBystander(cli)
    await cli.sh("second", "exec cat")

    const refused = await cli.run(["start", "-n", "third", "--", "cat"])
    expect(refused.code).toBe(126)
    expect(refused.stderr).toMatch(/^ptyard: cannot run "cat": the system has no terminal[^\n]*\n$/)
    expect(await cli.info("third")).toBeUndefined()
    await answers()
    await cli.ok("restart", "second")
    await cli.ok("rm", "second")
    await cli.sh("third", "exec cat")
  })
})
