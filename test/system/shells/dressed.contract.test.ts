// One set of awkward commands, in plain shells and in shells as people set them up. Each must give what `-c` gives.
import { LocalSessions } from "@ptyard/core/local"
import { execFileSync } from "node:child_process"
import { existsSync } from "node:fs"
import { expect, it } from "vitest"
import { runOn } from "../../support/layers.ts"
import { homeWith, spawnShell } from "../../support/shells.ts"
import { hasProgram } from "../../support/system.ts"

const everywhere = [
  "echo http://h/a; echo b",
  "echo 'http://h/a?b=1&c=[2]' http://h/a|cat",
  `echo "it's (a) [b] {c}" '"' 'done!!' "wow! !x"`,
  "echo a # it's a comment",
  "printf '%s|' 'a\tb' '  c  ' é世",
  " echo leading space",
  "echo 'one\n\n  two'\nfalse",
  "echo jk ... gs",
  "ehco corrected 2>/dev/null",
  "folder 2>/dev/null",
  "cd foldr 2>/dev/null",
  "echo fodler",
  "touch folder/a folder/b; rm folder/*; ls folder",
  "false | true",
  `echo ${"'a b' ".repeat(2000)}`,
]
const posix = [
  ...everywhere,
  "cat >file <<END\nhttp://h/a?b=1&c=2;d\n\t!! ^a^b # $((1 + 1))\nEND\ncat file",
  "echo $(echo a # it's\n) `echo b` \\\n  c",
  "set -eu\necho a\nfalse || echo b\n(exit 3)\ntouch ran",
  "set -e; f() { sh -c 'exit 4'; touch ran; }; for n in 1 2; do echo $n; f; done; touch ran",
  "echo 'set -e; (exit 5); touch ran' >script; . ./script; touch ran",
  "set -e; eval 'false; touch ran'; touch ran",
  "set -o pipefail -u -e; false | true; touch ran",
  "test -e ran",
  "set -e; set +e; false; echo on; (set -e; false; echo no); echo $?",
  "set -euo pipefail; echo a",
  "false | true; echo $? $unset; grep nothing /dev/null; echo $?",
]
const commandsOf = { bash: posix, zsh: posix, fish: [...everywhere, "for n in 1 2\n  echo $n\nend"] }
const rcOf = { bash: ".bashrc", zsh: ".zshrc", fish: ".config/fish/config.fish" }

const plugin = (name) => `/usr/share/${name}/${name}.zsh`
const hooked = (shell, line) => [
  { shell, name: "starship", needs: "starship", rc: line("starship init") },
  { shell, name: "direnv", needs: "direnv", rc: `direnv allow; ${line("direnv hook")}` },
]

const outfits = [
  ...["bash", "zsh", "fish"].map((shell) => ({ shell, name: "nothing", rc: "" })),
  {
    shell: "bash",
    name: "options and bindings",
    rc: `shopt -s autocd cdspell histverify; shopt -u interactive_comments; HISTCONTROL=ignoreboth
      bind 'set enable-bracketed-paste off'; bind 'Space: magic-space'; bind '"(": "()\\C-b"'; bind '"\\C-m": "oops"'`,
  },
  { shell: "bash", name: "vi mode", rc: `set -o vi; bind '"jk": vi-movement-mode'`, escapes: true },
  ...hooked("bash", (init) => `eval "$(${init} bash)"`),
  {
    shell: "zsh",
    name: "its own widgets and options",
    rc: `autoload -Uz url-quote-magic bracketed-paste-magic
      zle -N self-insert url-quote-magic; zle -N bracketed-paste bracketed-paste-magic
      setopt auto_cd correct correct_all hist_verify hist_ignore_space share_history rm_star_wait prompt_subst
      zle-line-finish() { BUFFER=\${BUFFER//.../../..} }; zle -N zle-line-finish`,
  },
  {
    shell: "zsh",
    name: "options that change how scripts are read",
    rc: "setopt ksh_arrays sh_word_split no_bad_pattern warn_create_global auto_resume no_clobber",
  },
  { shell: "zsh", name: "vi mode", rc: "bindkey -v; KEYTIMEOUT=1; bindkey jk vi-cmd-mode", escapes: true },
  ...["zsh-autosuggestions", "zsh-syntax-highlighting"].map((name) => ({
    shell: "zsh",
    name,
    needs: plugin(name),
    rc: `source ${plugin(name)}`,
  })),
  ...hooked("zsh", (init) => `eval "$(${init} zsh)"`),
  { shell: "fish", name: "abbreviations", rc: "abbr --add --position anywhere gs 'git status'; bind \\r 'echo oops'" },
  { shell: "fish", name: "vi mode", rc: "fish_vi_key_bindings", escapes: true },
  ...hooked("fish", (init) => `${init} fish | source`),
]

const isInstalled = (name) => (name.startsWith("/") ? existsSync(name) : hasProgram(name))
const files = { "folder/.keep": "", ".envrc": "export FROM_DIRENV=yes\n" }
/** A shell words its own errors differently under `-c`, so a command that is not found counts by its code alone. */
const resultOf = (output, exitCode) => ({ output: exitCode === 127 ? "" : output, exitCode })

const references = new Map()
/** What `-c` gives for each of a shell's commands. */
const referenceOf = (shell) => {
  if (references.has(shell)) return references.get(shell)
  const home = homeWith(files)
  const loop = String.raw`for each; do "$0" -c "$each" 2>&1; printf '\1%s\2' $?; done`
  const env = { HOME: home, PATH: process.env.PATH, LANG: "C.UTF-8" }
  const options = { cwd: home, env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }
  const printed = execFileSync("sh", ["-c", loop, shell, ...commandsOf[shell]], options)
  const results = [...printed.matchAll(/([^]*?)\x01(\d+)\x02/g)].map(([, output, code]) => resultOf(output, +code))
  references.set(shell, results)
  return results
}

it.for(outfits)("exec gives what -c gives in $shell with $name", ({ shell, needs = shell, rc, escapes }, { skip }) => {
  if (![shell, needs].every(isInstalled)) skip(`${shell} or ${needs} is not installed`)
  const expected = referenceOf(shell)
  return runOn(LocalSessions.layer, function* () {
    const session = yield* spawnShell([shell, "-i"], { home: homeWith({ ...files, [rcOf[shell]]: `${rc}\n` }) })
    for (const [at, command] of commandsOf[shell].entries()) {
      // A person has left the editor in vi's command mode.
      if (escapes && at % 4 === 1) yield* session.write("\x1bh")
      const { output, exitCode } = yield* session.exec(command, { timeout: "30 seconds" })
      expect(resultOf(output, exitCode), command.slice(0, 200)).toEqual(expected[at])
    }
    if (needs === "direnv") expect((yield* session.exec("echo $FROM_DIRENV")).output).toBe("yes\n")
  })
})
