import { LocalSessions } from "@ptyard/core/local"
import { Effect } from "effect"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { eventually, runOn, shows } from "../../support/layers.ts"
import { homeWith, spawnShell } from "../../support/shells.ts"
import { hasProgram } from "../../support/system.ts"

const run = (body) => runOn(LocalSessions.layer, body)

/** Start-up files that say that they were read, with a prompt that shows the last code, and a hook that prints. */
const files = {
  ".bash_profile": "export READ=${READ}profile,; . ~/.bashrc",
  ".bashrc": `export READ=\${READ}rc; PROMPT_COMMAND='PS1="mine $?> "; echo hook'`,
  ".zshenv": "export READ=${READ}env,",
  ".zprofile": "export READ=${READ}profile,",
  ".zshrc": "export READ=${READ}rc; hook() { echo hook; }; precmd_functions=(hook); PS1='mine %?> '",
  ".config/fish/config.fish": `set -x READ rc; set fish_greeting
    function fish_prompt; echo "mine $status> "; end
    function hook --on-event fish_postexec; echo hook; end`,
}

const shells = [
  { argv: ["bash"], read: "profile,rc", options: "set -o; shopt" },
  { argv: ["bash", "-i"], read: "rc", options: "set -o; shopt" },
  { argv: ["zsh"], read: "env,profile,rc", options: "setopt" },
  { argv: ["fish"], read: "rc", options: "status features" },
].filter(({ argv }) => hasProgram(argv[0]))

describe.each(shells)("$argv with marks", ({ argv, read, options }) => {
  it("has the files, prompt, options and environment that it has without", () =>
    run(function* () {
      const home = homeWith(files)
      const look = Effect.fnUntraced(function* (PTYARD_SHELL_INTEGRATION) {
        const session = yield* spawnShell(argv, { home, env: { PTYARD_SHELL_INTEGRATION } })
        yield* shows(session, "mine 0>")
        const all = options.replaceAll(";", " >>seen;")
        yield* session.send(`env >seen; ${all} >>seen; sh -c 'exit 7'`, { enter: true })
        const { text } = yield* shows(session, "mine 7>")
        const seen = readFileSync(join(home, "seen"), "utf8").split("\n")
        const { args } = yield* session.info
        return {
          session,
          same: { text, args, seen: seen.filter((line) => !/^PTYARD_(SESSION|TAGS|SHELL_INT)/.test(line)).sort() },
        }
      })
      const [marked, plain] = [yield* look("1"), yield* look("0")]
      expect(marked.same).toEqual(plain.same)
      expect(marked.same.seen).toContain(`READ=${read}`)
      expect([(yield* marked.session.commands).length, yield* plain.session.commands]).toEqual([1, []])
      expect((yield* marked.session.exec("echo only")).output).toBe("only\n")
    }))

  it("lists what a person types, and says what it is doing without asking for attention", () =>
    run(function* () {
      const home = homeWith(files)
      const session = yield* spawnShell(argv, { home, size: { cols: 30, rows: 10 } })
      const reaches = (state) => eventually(session.info, ({ activity }) => activity?.state === state)
      yield* reaches("idle")
      yield* shows(session, "mine 0>")
      const command = "sh -c 'echo BE\"\"GUN; read line; exit 3' and-a-long-argument"
      yield* session.write(`${command}xx\x7f\x7f\r`)
      yield* shows(session, "BEGUN")
      expect((yield* reaches("working")).activity.source).toBe("shell")
      expect(yield* session.commands).toMatchObject([{ command, exitCode: null, endedAt: null, to: null }])
      yield* session.keys("Enter")
      expect((yield* session.waitFor({ activity: ["done", "error"] })).text).toBe("error")
      expect((yield* reaches("idle")).attention).toBeNull()
      expect(yield* session.commands).toMatchObject([{ command, exitCode: 3, cwd: home }])
    }))

  it("knows echo from output that is the same, even after a prompt's sign", () =>
    run(function* () {
      const session = yield* spawnShell(argv, { home: homeWith(files) })
      yield* session.exec(argv[0] === "fish" ? "function hi; echo '$ hi'; end" : "hi() { echo '$ hi'; }")
      yield* shows(session, "hook\nmine 0>")
      yield* session.send("true secret", { enter: true })
      yield* session.waitFor({ text: "hook" })
      expect(yield* Effect.flip(session.waitFor({ text: "secret", timeout: 0 }))).toMatchObject({ reason: "timeout" })
      yield* eventually(session.screen, ({ text }) => text.trimEnd().endsWith("mine 0>"))
      yield* session.send("hi", { enter: true })
      yield* session.waitFor({ text: "$ hi" })
    }))
})

it("a match of a command's whole output has all its lines", () =>
  run(function* () {
    const session = yield* spawnShell(["bash", "--norc"], { env: { PS1: "RC$?> " } })
    yield* shows(session, "RC0>")
    // Until the prompt has come, the pattern takes quadratic time. So the output is long, but well within its budget.
    const numbers = Array.from({ length: 1200 }, (_, at) => at + 1).join("\n")
    for (const [command, output] of [
      [String.raw`printf 'one\ntwo\nthree'`, "one\ntwo\nthree"],
      ["seq 1200", numbers],
    ]) {
      yield* session.send(command, { enter: true })
      expect((yield* session.waitFor({ regex: /([^]*?)RC\d+> / })).groups[0].trim()).toBe(output)
    }
  }))
