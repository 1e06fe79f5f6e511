// Commands that are interrupted, or that change the shell which `exec` depends on.
import { LocalSessions } from "@ptyard/core/local"
import { Effect, Fiber } from "effect"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { eventually, runOn, shows } from "../../support/layers.ts"
import { homeWith, spawnShell } from "../../support/shells.ts"
import { hasProgram } from "../../support/system.ts"

const run = (body) => runOn(LocalSessions.layer, body)
const timeout = "30 seconds"

const open = Effect.fnUntraced(function* (line, files = {}, env = {}) {
  const session = yield* spawnShell(line.split(" "), { home: homeWith(files), env })
  const gives = (command, output, exitCode = 0) =>
    Effect.map(session.exec(command, { timeout }), (result) =>
      expect(result, command).toMatchObject({ output, exitCode }),
    )
  const fails = (command, error) =>
    Effect.map(Effect.flip(session.exec(command, { timeout })), (found) => expect(found, command).toMatchObject(error))
  return { session, gives, fails }
})

const installed = (...lines) => lines.filter((line) => hasProgram(line.split(" ")[0]))
const unmarked = { reason: "unfinished", message: expect.stringContaining("prompt without marks") }

describe.each(installed("bash", "zsh", "fish", "dash", "busybox sh"))("exec in %s", (shell) => {
  it.each([
    ["dies of Ctrl-C", ":"],
    ["catches Ctrl-C and succeeds", 'trap "exit 0" INT'],
    ["must be killed", 'trap "" INT'],
  ])("runs nothing more of an interrupted command whose program %s", (_, trap) =>
    run(function* () {
      const { session, gives } = yield* open(shell)
      const command = `sh -c '${trap}; echo BE""GUN; while :; do sleep 1; done'\ntouch ran; touch ran\ntouch ran`
      const running = yield* Effect.forkChild(session.exec(command))
      yield* shows(session, "BEGUN")
      yield* Fiber.interrupt(running)
      yield* gives("test -e ran", "", 1)
      expect((yield* session.commands)[0].exitCode).toBeGreaterThan(0)
    }),
  )

  it("runs nothing of a command with a syntax error, and gives no earlier command's code", () =>
    run(function* () {
      const { session, gives } = yield* open(shell)
      for (const command of ["echo )", "touch ran\necho )\ntouch ran"]) {
        yield* gives("sh -c 'exit 77'", "", 77)
        const { exitCode, output } = yield* session.exec(command, { timeout })
        expect([1, 2, 123]).toContain(exitCode)
        expect(output).toMatch(/^.*(?:error|unexpected)/i)
      }
      for (const command of ["# it's a comment", "# one\n\n  # two", shell === "fish" ? "set a b" : "a=b"]) {
        yield* gives("test -e ran", "", 1)
        yield* gives(command, "")
      }
      yield* gives("# don't\necho a # b\necho 'c # d' # e", "a\nc # d\n")
    }))

  it.skipIf(shell === "fish")("keeps set -e to the command that has it, and the rest of that command's state", () =>
    run(function* () {
      const { session, gives, fails } = yield* open(shell, { ".zshrc": "precmd() { :; }" })
      yield* gives("set -eu\ncd /; kept=yes\nfalse && true", "", 1)
      yield* gives("echo $kept$unset; pwd; grep nothing /dev/null", "yes\n/\n", 1)
      // busybox spins after an error in a subshell of `command eval`.
      if (shell !== "busybox sh")
        expect((yield* session.exec("(set -eu; echo $unset; echo no)", { timeout })).exitCode).toBeGreaterThan(0)
      yield* gives("echo alive", "alive\n")
      yield* fails("set -eu; trap : ERR 2>/dev/null; false", {
        reason: "exited",
        message: expect.stringContaining("parentheses"),
      })
    }),
  )

  it.skipIf(shell === "fish")("is ended by a person's set -e only where it would be without marks", () =>
    run(function* () {
      const { session, gives, fails } = yield* open(shell, { ".zshrc": "precmd() { :; }" })
      yield* gives("true", "")
      yield* session.send("set -eu", { enter: true })
      yield* gives("false && true", "", 1)
      yield* gives("echo $?\n! true", "1\n", 1)
      yield* session.send("false && true", { enter: true })
      yield* gives("echo alive", "alive\n")
      yield* fails("sh -c 'exit 6'\necho no", {
        reason: "exited",
        exitCode: 6,
        output: expect.not.stringContaining("no"),
      })
    }),
  )

  it.skipIf(!hasProgram("git"))("opens no pager, and leaves the person's pager as it was", () =>
    run(function* () {
      const { gives } = yield* open(shell, { ".gitconfig": "[core]\npager = sed s/^/paged:/" }, { PAGER: "mine" })
      yield* gives("git -p config core.pager", "sed s/^/paged:/\n")
      yield* gives("echo $PAGER; git -p config core.pager", "mine\nsed s/^/paged:/\n")
      yield* gives("printenv GIT_PAGER", "", 1)
    }),
  )

  it("puts the terminal's modes back after a full-screen program has been killed", () =>
    run(function* () {
      // vi's keys take an unread Ctrl-C for text.
      const { session, gives } = yield* open(shell, { ".bashrc": "set -o vi", ".zshrc": "bindkey -v" })
      yield* gives("echo BE''FORE", "BEFORE\n")
      const draw = String.raw`printf "\033[?1049h\033[?1002h\033[?25l\033[1;5rFULL""SCREEN"`
      const running = yield* Effect.forkChild(
        session.exec(`sh -c 'trap "" INT; stty raw -echo; ${draw}; exec sleep 600'`),
      )
      yield* shows(session, "FULLSCREEN")
      yield* Fiber.interrupt(running)
      yield* gives("echo AF''TER; stty -a | grep -c -e -isig -e -icrnl -e -opost -e '-echo '", "AFTER\n0\n", 1)
      expect(yield* session.screen).toMatchObject({
        text: expect.stringMatching(/BEFORE\n[^]*AFTER/),
        modes: { alternateScreen: false, mouse: "none" },
        cursor: { visible: true },
      })
    }))

  it("works on a terminal that was left raw", () =>
    run(function* () {
      const { session, gives } = yield* open(shell)
      yield* gives("stty raw -echo", "")
      yield* gives("echo a\necho b", "a\nb\n")
      yield* session.send("stty raw; echo RA''W", { enter: true })
      yield* shows(session, "RAW")
      yield* gives("echo c", "c\n")
    }))

  it("fails when a command leads to another shell's prompt, and then works in that shell", () =>
    run(function* () {
      const { session, gives, fails } = yield* open(shell)
      yield* fails("env where=inner dash", unmarked)
      yield* gives("echo $where", "inner\n")
      const hasHooks = !/^(?:dash|busybox)/.test(shell)
      yield* fails("exit 4", { reason: "exited", ...(hasHooks && { exitCode: 4 }) })
      if (hasHooks) expect((yield* session.commands).at(-1)).toMatchObject({ command: "exit 4", exitCode: 4 })
      yield* fails("exec bash", unmarked)
      yield* gives("echo ${BASH_VERSION:+bash}", "bash\n")
    }))
})

describe.each(installed("bash", "zsh", "fish"))("exec in %s", (shell) => {
  it("replaces the marks that the shell has had since 0.2.0", () =>
    run(function* () {
      const [folder, path] = [
        join(import.meta.dirname, "marks-0.2.0"),
        `'${join(import.meta.dirname, "../../../packages/core/shell")}'`,
      ]
      // A stand-in of the shell's name gets the arguments for today's scripts, and starts the shell with the old ones.
      const standIn = `#!/bin/bash\nZDOTDIR=\${ZDOTDIR/${path}/'${folder}'} exec ${shell} "\${@/${path}/'${folder}'}"\n`
      const home = homeWith({
        ".zshrc": `autoload -Uz url-quote-magic bracketed-paste-magic
          zle -N self-insert url-quote-magic; zle -N bracketed-paste bracketed-paste-magic`,
      })
      writeFileSync(join(home, shell), standIn, { mode: 0o755 })
      const session = yield* spawnShell([join(home, shell), "-i"], { home })
      const outputOf = (command) => Effect.map(session.exec(command, { timeout }), ({ output }) => output)
      expect(yield* outputOf("echo http://h/a; echo 'b!' # c\nenv | grep -c 'R=cat$'")).toBe("http://h/a\nb!\n2\n")
      expect(yield* session.exec("sh -c 'exit 3'")).toMatchObject({ output: "", exitCode: 3 })
      expect((yield* session.commands).map(({ exitCode }) => exitCode)).toEqual([0, 0, 3])
      if (shell === "fish") return
      yield* session.send("echo x''y # z", { enter: true })
      yield* shows(session, shell === "zsh" ? "\nxy # z" : "\nxy")
      yield* session.send("echo '!'!!", { enter: true })
      yield* shows(session, "\n!echo xy")
    }))

  it("leaves someone's search of the history alone", () =>
    run(function* () {
      const { session, gives, fails } = yield* open(shell)
      yield* gives("echo need''le", "needle\n")
      // Until the line editor has taken the terminal, Ctrl-R is the terminal's own key.
      yield* eventually(session.screen, ({ modes }) => modes.bracketedPaste)
      yield* session.write("\x12")
      yield* shows(session, "search")
      yield* fails("echo no", { reason: "busy", message: expect.stringContaining("search") })
      // fish overlooks a Ctrl-C that comes while it draws the search, and the match then stays at its prompt.
      yield* Effect.retry(Effect.andThen(session.write("\x03"), gives("echo yes", "yes\n")), {
        times: 3,
        while: ({ message }) => message.includes("has text at its prompt"),
      })
    }))
})

it.skipIf(!hasProgram("fish"))("fish gives the code of an error that comes twice in a row", () =>
  run(function* () {
    const { session } = yield* open("fish")
    for (const command of [
      "false",
      "echo *.none",
      "echo $a[0]",
      "nosuch",
      "echo >/no/such",
      "true <$a",
      "begin; end </no",
    ])
      for (const _ of [1, 2]) expect((yield* session.exec(command, { timeout })).exitCode, command).toBeGreaterThan(0)
  }),
)

it.skipIf(!hasProgram("dash"))("dash works after a line editor has been killed, and traces only the command", () =>
  run(function* () {
    const { session, gives } = yield* open("dash")
    yield* gives("true", "")
    yield* Effect.flip(session.exec("bash --norc", { timeout: 200 }))
    yield* gives("set -x", "")
    yield* gives("echo a", "+ echo a\na\n")
  }),
)

it.skipIf(!hasProgram("dash"))("a shell that finds no cat is refused, and lives on", () =>
  run(function* () {
    const { session, fails } = yield* open("dash")
    yield* session.send("PATH=/nowhere; echo $((6 * 7))", { enter: true })
    yield* shows(session, "42")
    yield* fails("echo a", { message: expect.stringContaining("does not answer as sh") })
    yield* session.send("echo $((6 * 8))", { enter: true })
    yield* shows(session, "48")
  }),
)

it.skipIf(!hasProgram("zsh"))("zsh keeps its own rule for comments, and gets back hooks that were removed", () =>
  run(function* () {
    const { gives, fails } = yield* open("zsh")
    yield* gives("[[ -o interactive_comments ]] # off", "", 1)
    yield* gives("echo $(echo a # it's\n)", "a\n")
    yield* gives("[[ -o interactive_comments ]]", "", 1)
    yield* gives("setopt interactive_comments # on", "")
    yield* gives("[[ -o interactive_comments ]] # on", "")
    yield* fails("precmd_functions=() PS1='%% '", unmarked)
    yield* gives("echo back", "back\n")
  }),
)

it.skipIf(!hasProgram("zsh"))("exec waits for a program in zsh's start-up files", () =>
  run(function* () {
    const { gives } = yield* open("zsh", { ".zshrc": "sleep 2.5" })
    yield* gives("echo a", "a\n")
  }),
)

describe("exec in bash", () => {
  it("leaves the history as typing would", () =>
    run(function* () {
      const { gives } = yield* open("bash -i", { ".bashrc": "HISTCONTROL=ignoreboth; HISTIGNORE=pwd" })
      for (const command of [" : a\n : b", ": c\n : d\n: e\n: e", "if :; then\n  : f\nfi", " : g", ": PROMPT_COMMAND"])
        yield* gives(command, "")
      const listed = "    1  : c\n    2  : e\n    3  if :; then\n  : f\nfi\n    4  : PROMPT_COMMAND\n"
      yield* gives(" history; echo $HISTIGNORE", `${listed}pwd\n`)
      yield* gives(" HISTIGNORE+=:ls\n :", "")
      yield* gives("echo $HISTIGNORE", "pwd:ls\n")
    }))

  it("keeps PIPESTATUS for the prompt, and $_ for the next command", () =>
    run(function* () {
      const { session, gives } = yield* open("bash -i", { ".bashrc": `PROMPT_COMMAND='PS1="$?: \${PIPESTATUS[*]}> "'` })
      yield* gives("(exit 3) | false | true", "")
      yield* shows(session, "0: 3 1 0>")
      yield* gives("true | (exit 4)", "", 4)
      yield* shows(session, "4: 0 4>")
      yield* gives("(exit 5)", "", 5)
      yield* shows(session, "5: 5>")
      yield* gives(": last", "")
      yield* gives("echo $_ # comment", "last\n")
      yield* gives("echo $_\n:", "last\n")
    }))

  it.each(["", "export "])("gives the result of a command that replaces %sPROMPT_COMMAND", (how) =>
    run(function* () {
      const { gives } = yield* open("bash -i", { ".bashrc": `${how}PROMPT_COMMAND='echo hook'; PS1='$ '` })
      for (const command of [
        "source ~/.bashrc",
        'PROMPT_COMMAND="echo pc; $PROMPT_COMMAND; true"',
        "PROMPT_COMMAND=(true 'echo pc')",
        "unset PROMPT_COMMAND",
        'PROMPT_COMMAND="${PROMPT_COMMAND:+$PROMPT_COMMAND; }echo pc"',
        "readonly PROMPT_COMMAND",
      ]) {
        yield* gives(`${command}; false`, "", 1)
        yield* gives("echo next", "next\n")
      }
    }),
  )

  it.each(["xterm", "dumb"])("fails when a file removes the hooks, and then works again (TERM=%s)", (TERM) =>
    run(function* () {
      const { gives, fails } = yield* open("bash -i", { lib: "unset PROMPT_COMMAND; PS1='new$ '" })
      yield* gives(`TERM=${TERM}`, "")
      yield* fails(". ./lib", unmarked)
      yield* gives("echo back", "back\n")
    }),
  )

  it("passes an exported PROMPT_COMMAND on to a child, where it works as before", () =>
    run(function* () {
      const { session } = yield* open("bash -i", { ".bashrc": `export PROMPT_COMMAND='echo "hook $?"'` })
      const { output } = yield* session.exec("echo '(exit 3)' | PS1= bash --norc -i", { timeout })
      expect(output).toBe("hook 0\n(exit 3)\nhook 3\nexit\n")
    }))

  it("leaves a read-only PROMPT_COMMAND alone", () =>
    run(function* () {
      const { session, gives } = yield* open("bash -i", { ".bashrc": "readonly PROMPT_COMMAND='echo hook'" })
      yield* gives("echo $PROMPT_COMMAND; false", "echo hook\n", 1)
      expect((yield* session.screen).text).not.toContain("readonly")
    }))

  it.each(["set -v", String.raw`PS0='started\n'`])("has no stray text after %s", (setting) =>
    run(function* () {
      const { gives } = yield* open("bash")
      yield* gives(setting, "")
      yield* gives("echo a\nprintf b", "a\nb")
    }),
  )

  it("has what a DEBUG trap prints for the command, and not for the hooks", () =>
    run(function* () {
      const { gives } = yield* open("bash")
      yield* gives("trap 'echo trap' DEBUG", "")
      yield* gives("echo a", "trap\na\n")
    }))

  it.each([
    ["2>/dev/null", "a\n"],
    ["2>&-", "a\n"],
    [">log 2>&1", ""],
    ["2> >(trap '' INT; cat >log)", "a\n"],
  ])("works after exec %s", (redirection, output) =>
    run(function* () {
      const { session, gives, fails } = yield* open("bash")
      yield* gives(`exec ${redirection}`, "")
      yield* gives("echo a; false", output, 1)
      yield* gives(`: ${"x".repeat(5000)}\necho a`, output)
      yield* gives("echo )", "", 2)
      yield* fails("echo 'open", { reason: "unfinished" })
      yield* session.exec("exec >/dev/tty 2>&1", { timeout })
      yield* gives("echo b >&2", "b\n")
    }),
  )

  it.each(["xterm", "dumb"])("runs nothing of a command whose last line is unfinished (TERM=%s)", (TERM) =>
    run(function* () {
      const { gives, fails } = yield* open("bash", { ".bash_profile": `TERM=${TERM}` })
      for (const rest of ["echo 'b", "cat <<END\nb", "echo b \\"])
        yield* fails(`touch ran\n${rest}`, { reason: "unfinished" })
      yield* gives("test -e ran", "", 1)
    }),
  )
})
