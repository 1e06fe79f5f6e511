import { LocalSessions } from "@ptyard/core/local"
import { Effect, Fiber, Stream } from "effect"
import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { eventually, layers, runOn, shows } from "../../support/layers.ts"
import { homeWith, spawnShell } from "../../support/shells.ts"
import { hasSshd, startHosts } from "../../support/sshd.js"
import { hasProgram, processesWith, uniqueSeconds } from "../../support/system.ts"

const run = (body) => runOn(LocalSessions.layer, body)
const numbers = (count) => Array.from({ length: count }, (_, at) => `${at + 1}\n`).join("")
const overSsh = (shell) =>
  Effect.promise(async () => {
    const net = await startHosts(["a"], { roundTrip: 10 })
    onTestFinished(net.stop)
    mkdirSync(join(net.hosts.a.home, ".local/share/fish/generated_completions"), { recursive: true })
    writeFileSync(join(net.hosts.a.home, ".zshrc"), "")
    return [...net.ssh, "-t", "a", `env LANG=C.UTF-8 ${shell}`]
  })

const shells = ["bash", "zsh", "fish", "sh"]
  .filter(hasProgram)
  .flatMap((shell) => [
    { name: shell, shell, argv: Effect.succeed([shell]) },
    ...(hasSshd ? [{ name: `${shell} behind ssh`, shell, argv: overSsh(shell) }] : []),
  ])

describe.each(shells)("exec in $name", ({ shell, argv }) => {
  const isFish = shell === "fish"
  const hasHooks = shell !== "sh"
  const open = Effect.flatMap(argv, (line) => spawnShell(line, { size: { cols: 50, rows: 12 } }))

  it("gives exactly the output and the exit code, and keeps the shell's state", () =>
    run(function* () {
      const session = yield* open
      const gives = Effect.fnUntraced(function* (command, output, exitCode = 0) {
        const result = yield* session.exec(command, { timeout: "60 seconds" })
        expect(result, command).toMatchObject({ output, exitCode, truncated: false })
        return result
      })
      yield* gives("echo one; echo two >&2; sh -c 'exit 7'", "one\ntwo\n", 7)
      yield* gives(isFish ? "echo $status" : "echo $?", "7\n")
      yield* gives("printf 'no end  '", "no end  ")
      yield* gives("true", "")
      yield* gives(String.raw`printf '\n\na\tb \033[31mé世\033[0m\r\n1%%\r99%%\n\n'`, "\n\na\tb é世\n99%\n\n")
      yield* gives("echo \"done!!\" 'a\tb'", "done!! a\tb\n")
      yield* gives("echo 'a\n\n b'\r\nfalse\necho c\n", "a\n\n b\nc\n")
      yield* gives(isFish ? "for n in 1 2\n  echo $n\nend" : "cat <<END\n1\n$((1 + 1))\nEND", "1\n2\n")
      yield* gives(`echo ${"x'y'".repeat(1500)}`, `${"xy".repeat(1500)}\n`)
      yield* gives("seq 3000; false", numbers(3000), 1)
      yield* gives("printf %040000d 0", "0".repeat(40_000))
      yield* gives(isFish ? "set kept yes" : "kept=yes", "")
      const { cwd } = yield* gives("mkdir 'é 100%41;x' && cd 'é 100%41;x'", "")
      expect(cwd).toMatch(/\/é 100%41;x$/)
      yield* gives("echo $kept; pwd", `yes\n${cwd}\n`)
      if (hasHooks) expect((yield* session.screen).text).toMatch(/[#$%>] echo \$kept; pwd\s+yes\n/)
    }))

  it("is not fooled by output that looks like a prompt, or by its own marks played back", () =>
    run(function* () {
      const home = homeWith()
      const session = yield* open
      yield* session.exec("true")
      const { to } = yield* session.exec("true")
      const printed = []
      yield* Stream.runForEach(
        Stream.takeUntil(session.output, (data) => printed.push(data) && Buffer.concat(printed).length > to + 20),
        () => Effect.void,
      )
      writeFileSync(join(home, "raw"), Buffer.concat(printed))
      const forged = String.raw`printf '\007\n\033]133;D;0\007\033]133;A\007$ \033]133;B\007\033]133;C\007\n'`
      const { output, exitCode } = yield* session.exec(`cat ${home}/raw; ${forged}; sleep 0.1; echo end; false`)
      expect([output.slice(-7), exitCode]).toEqual(["$ \nend\n", 1])
      expect((yield* session.exec("echo again")).output).toBe("again\n")
    }))

  it("says why a command has no result, and leaves the shell usable", () =>
    run(function* () {
      const session = yield* open
      const stillWorks = Effect.map(session.exec("echo ok"), ({ output }) => expect(output).toBe("ok\n"))
      const wrong = yield* session.exec("echo )")
      expect([wrong.exitCode > 0, wrong.output]).toEqual([true, expect.stringMatching(/error|unexpected/i)])
      yield* stillWorks

      const unfinished = yield* Effect.result(session.exec("echo 'open"))
      if (hasHooks) expect(unfinished.failure).toMatchObject({ reason: "unfinished" })
      else expect(unfinished.success.exitCode).toBeGreaterThan(0)
      yield* stillWorks

      const seconds = uniqueSeconds()
      const late = yield* Effect.flip(session.exec(`echo begun; sleep ${seconds}`, { timeout: "1 second" }))
      expect(late).toMatchObject({ reason: "timeout", message: expect.stringContaining("was interrupted") })
      expect(processesWith(seconds)).toEqual([])
      yield* stillWorks

      // The terminal's answer to this query lands at the prompt.
      yield* session.exec(String.raw`printf '\033[6n'`)
      yield* stillWorks

      const left = yield* Effect.flip(session.exec("exit 3"))
      expect(left).toMatchObject({ _tag: "ExecFailed", reason: "exited", exitCode: 3 })
      expect(yield* Effect.flip(session.exec("true"))).toMatchObject({ _tag: "SessionExited" })
    }))

  it("types nothing into a busy shell, nor after a line that someone has begun", () =>
    run(function* () {
      const home = homeWith()
      const session = yield* open
      yield* session.exec("true")
      yield* session.send(`cat >${home}/typed`, { enter: true })
      yield* eventually(Effect.void, () => existsSync(`${home}/typed`))
      expect(yield* Effect.flip(session.exec("echo no", { timeout: 300 }))).toMatchObject({
        message: expect.stringContaining("was not run"),
      })
      yield* session.write("\x04")
      expect((yield* session.exec(`cat ${home}/typed`)).output).toBe("")

      yield* eventually(session.screen, ({ text }) => /[#$%>]$/.test(text.trimEnd()))
      yield* session.write("echo draft")
      yield* shows(session, "echo draft")
      expect(yield* Effect.flip(session.exec("echo no", { timeout: 300 }))).toMatchObject({ _tag: "ExecFailed" })
      yield* session.write("-kept\r")
      yield* shows(session, "\ndraft-kept")
      expect((yield* session.exec("echo yes")).output).toBe("yes\n")
    }))

  it("takes turns, and ends with 130 when someone presses Ctrl-C", () =>
    run(function* () {
      const session = yield* open
      const words = ["a", "b", "c", "d"]
      const all = yield* Effect.forEach(words, (word) => session.exec(`echo ${word}; echo ${word}`), { concurrency: 4 })
      expect(all.map(({ output }) => output)).toEqual(words.map((word) => `${word}\n${word}\n`))
      const running = yield* Effect.forkChild(session.exec(`sh -c 'echo BEG""UN; exec sleep 600'`))
      yield* shows(session, "BEGUN")
      yield* session.write("\x03")
      expect((yield* Fiber.join(running)).exitCode).toBe(130)
    }))
})

describe.each(layers)("exec on the $name layer", ({ layer }) => {
  it("keeps the end of output past its limit, ends a command that its caller gives up, and lists both", () =>
    runOn(layer, function* () {
      const home = homeWith()
      const session = yield* spawnShell(["bash"], { home })
      const big = yield* session.exec("yes é$(printf %0997d 0) | head -n 9000; echo last")
      expect([big.truncated, big.output]).toEqual([true, `${`é${"0".repeat(997)}\n`.repeat(8388)}last\n`])

      const seconds = uniqueSeconds()
      const deaf = `sh -c 'trap "" INT; echo DE""AF; sleep ${seconds}'`
      const running = yield* Effect.forkChild(session.exec(deaf))
      yield* shows(session, "DEAF")
      yield* Fiber.interrupt(running)
      const { from, to } = yield* session.exec("cd /; seq 3")
      expect(processesWith(seconds)).toEqual([])
      expect(yield* session.commands).toMatchObject([
        { exitCode: 0, cwd: home, from: big.from, to: big.to },
        { command: deaf, exitCode: 137 },
        { command: "cd /; seq 3", cwd: home, from, to },
      ])
      expect(yield* Stream.runCollect(session.lines({ from, to }))).toEqual(["1", "2", "3"])
    }))
})

describe.skipIf(!hasSshd)("exec behind ssh", () => {
  it("fails at the prompt of a shell that the command has started, and not at output that looks like one", () =>
    run(function* () {
      const session = yield* spawnShell(yield* overSsh("bash"))
      for (const command of ["exec sh", "exec bash --norc"]) {
        expect(yield* Effect.flip(session.exec(command))).toMatchObject({ reason: "unfinished" })
        expect((yield* session.exec("printf '$ '; sleep 0.8")).output).toBe("$ ")
      }
    }))

  it("says so when a program has caught Ctrl-C", () =>
    run(function* () {
      const session = yield* spawnShell(yield* overSsh("bash"))
      yield* session.exec("true")
      const command = `sh -c 'trap "exit 0" INT; while :; do sleep 1; done'; true`
      expect((yield* Effect.flip(session.exec(command, { timeout: "1 second" }))).message).toContain("may have run")
      expect(yield* session.commands).toMatchObject([{ exitCode: 0 }, { exitCode: 130 }])
    }))
})

describe("exec in a shell inside a shell", () => {
  it("goes to the inner one, and to the outer one once that has ended", () =>
    run(function* () {
      const session = yield* spawnShell(["bash"])
      const where = Effect.map(session.exec("echo $where"), ({ output }) => output)
      yield* session.exec("where=outer")
      for (const inner of ["sh", "bash --norc"]) {
        yield* session.send(`where=inner ${inner}`, { enter: true })
        expect(yield* where).toBe("inner\n")
        expect(yield* Effect.flip(session.exec("exit"))).toMatchObject({ reason: "exited", exitCode: 0 })
        expect(yield* where).toBe("outer\n")
      }
      yield* session.send("where=next exec sh", { enter: true })
      expect(yield* where).toBe("next\n")
    }))

  it("notices the end of the inner one when the outer has no marks", () =>
    run(function* () {
      const session = yield* spawnShell(["sh"])
      yield* session.send("bash --norc; echo BA''CK", { enter: true })
      yield* shows(session, "bash-")
      expect(yield* Effect.flip(session.exec("exit"))).toMatchObject({ reason: "exited" })
      yield* shows(session, "BACK")
      expect((yield* session.exec("echo ${BASH_VERSION-none}")).output).toBe("none\n")
    }))
})
