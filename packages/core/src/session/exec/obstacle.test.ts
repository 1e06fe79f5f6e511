import { expect, it } from "vitest"
import { isAtUnmarkedPrompt, obstacleIn } from "./obstacle.ts"

const at = (line, beforeCursor, more = {}) => ({
  argv: ["bash"],
  isBracketing: false,
  isRaw: false,
  foreground: { group: 1, argv: line.split(" ") },
  isPromptsGroup: true,
  beforeCursor,
  ...more,
})
const running = (command) => ({ prompt: { dialect: "bash", command: { command } } })

it.each([
  ["a plain shell's prompt", at("sh", "$ ")],
  ["a prompt behind ssh", at("ssh box", "me@box:~$ ", { ...running("ssh box"), isPromptsGroup: false })],
  ["the prompt of a shell that has replaced the marked one", at("zsh", "box% ", running("exec zsh"))],
])("a shell is invited at %s", (_, situation) => expect(obstacleIn(situation)).toBeUndefined())

it.each([
  ["a password's prompt behind ssh", at("ssh box", "Password: "), "busy"],
  ["a REPL behind ssh", at("ssh box", ">>> "), "busy"],
  ["psql behind ssh", at("ssh box", "db=# "), "busy"],
  ["a full-screen program behind ssh", at("ssh box", undefined), "busy"],
  ["a draft", at("sh", "$ rm -rf"), "busy"],
  ["a builtin that reads, whatever it has printed", at("bash", "$ ", running("read -p '$ ' x")), "busy"],
  ["a program that prints a prompt", at("python3", "$ "), "busy"],
  ["a script", at("sh deploy.sh", "$ ", { argv: ["sh", "deploy.sh"] }), "no-shell"],
])("nothing is typed into %s", (_, situation, reason) => {
  const obstacle = obstacleIn(situation)
  expect([obstacle.reason, Boolean(obstacle.orInvite)]).toEqual([reason, false])
})

const editing = { isBracketing: true, isRaw: true }

it.each([
  ["a shell whose hooks are gone", true, at("bash", "~ % ", { ...running(". ./lib"), ...editing })],
  ["a new shell with an odd prompt", true, at("zsh", "go: ", { ...running("exec zsh"), ...editing })],
  ["a plain shell behind ssh", true, at("ssh box", "$ ", running("ssh box"))],
  ["a builtin that asks", false, at("bash", "$ ", { ...running("read -e -p '$ ' x"), ...editing })],
  ["output before a builtin that waits", false, at("bash", "$ ", running("printf '$ '; wait"))],
  ["progress under sudo", false, at("sudo apt upgrade", "Reading 50% ", running("sudo apt upgrade"))],
  ["a bar behind ssh", false, at("ssh box make", "##### ", running("ssh box make"))],
  ["a REPL behind ssh", false, at("ssh box", "irb(main):001> ", { ...running("irb"), ...editing })],
])("%s is taken for a prompt without marks: %s", (_, expected, situation) =>
  expect(isAtUnmarkedPrompt(situation)).toBe(expected),
)
