import { writeFileSync } from "node:fs"
import { expect, it } from "vitest"
import { shareDaemon } from "../../support/cli.ts"

const sharedCli = shareDaemon()

it("--text waits for a command's output and not for its echo, the second time too", async () => {
  const cli = sharedCli()
  await cli.ok("start", "-n", "shell", "--", "bash", "--norc")
  for (const gate of ["first", "second"]) {
    await cli.ok("send", "shell", `until [ -e ${gate} ]; do sleep .05; done; echo DONE`, "--enter")
    expect((await cli.run(["wait", "shell", "--text", "DONE", "--timeout", "300ms"])).code).toBe(124)
    writeFileSync(`${cli.cwd}/${gate}`, "")
    expect(await cli.ok("wait", "shell", "--text", "DONE")).toBe("")
  }
})

it("--regex prints its match, --json its offset, and --after finds the next", async () => {
  const cli = sharedCli()
  await cli.sh(
    "api",
    String.raw`printf rea; until [ -e go ]; do sleep .02; done; printf 'dy on \033[1m3000\033[0m\n'; seq 50000; echo ready on 4000; cat`,
  )
  await cli.shows("api", "rea")
  writeFileSync(`${cli.cwd}/go`, "")
  const { offset, groups } = JSON.parse(await cli.ok("wait", "api", "--regex", "ready on (\\d+)", "--json"))
  expect(groups).toEqual(["3000"])
  expect(await cli.ok("wait", "api", "--regex", "ready on \\d+", "--after", `${offset}`)).toBe("ready on 4000")
  expect(await cli.ok("wait", "api", "--regex", "ready on \\d+", "--screen")).toBe("ready on 4000")
  expect((await cli.run(["wait", "api", "--regex", "("])).code).toBe(2)
})

it("--idle times out on an endless spinner and says so, where --settled succeeds", async () => {
  const cli = sharedCli()
  const spin = String.raw`setInterval(() => process.stdout.write("\x1b[H" + "|/-"[n++ % 3] + " job\nframe " + n), 20); n = 0`
  await cli.ok("start", "-n", "job", "--", process.execPath, "-e", spin)
  await cli.shows("job", "frame")
  expect(await cli.run(["wait", "job", "--idle", "1500ms", "--timeout", "1700ms"])).toMatchObject({
    code: 124,
    stdout: "",
    stderr: expect.stringMatching(/timed out[^]*frame/),
  })
  await cli.ok("wait", "job", "--settled", "200ms", "--ignore", "frame \\d+")
  await cli.ok("wait", "job", "--settled", "200ms", "--ignore-row", "1")
  await cli.ok("wait", "job", "--settled", "200ms", "--ignore-row", "-23")
})

it("a program that exits first fails the wait with its code and screen, and --exit gives that code", async () => {
  const cli = sharedCli()
  await cli.sh("job", "echo last words; exit 7")
  expect(await cli.run(["wait", "job", "--text", "never", "--timeout", "1h"])).toMatchObject({
    code: 5,
    stderr: expect.stringMatching(/code 7[^]*last words/),
  })
  expect((await cli.run(["wait", "job", "--exit"])).code).toBe(7)
})

it("--attention prints the question, which ls shows until it is answered, and --ready follows the supervisor", async () => {
  const cli = sharedCli()
  await cli.sh("job", "printf 'Deploy? [y/N] '; read x; cat", "--restart", "on-failure")
  await cli.ok("wait", "job", "--ready")
  expect(await cli.ok("wait", "job", "--attention")).toBe("Deploy? [y/N]")
  expect(await cli.ok("ls")).toContain("prompt")
  await cli.ok("send", "job", "y", "--enter")
  expect((await cli.info("job")).attention).toBeNull()
})

it("a word after a toggle is an argument, and the text of a flag may look like a flag", async () => {
  const cli = sharedCli()
  await cli.sh("y", 'read x; echo "--> $x"; exec cat')
  await cli.ok("send", "y", "--enter", "yes")
  await cli.ok("wait", "--json", "y", "--text", "--> yes")
  expect((await cli.run(["wait", "y", "--text", "--help", "--timeout", "0ms"])).code).toBe(124)
})

it("send refuses stdin that it could not type exactly", async () => {
  const cli = sharedCli()
  await cli.sh("cat", "exec cat")
  expect(await cli.run(["send", "cat"], { input: Buffer.from("caf\xe9", "latin1") })).toMatchObject({
    code: 2,
    stderr: "ptyard: cannot send stdin: it is not UTF-8 text\n",
  })
})
