import { parse } from "shell-quote"
import { expect, test } from "vitest"
import { allHelp, parseArguments } from "../surface/command-line.ts"
import { allBlocks } from "./pages.ts"

const beforeCommand = /^(\w+=|(if|then|else|do|while|until|exec|time|!)$)/

/** The arguments of each `ptyard` command in a shell script. */
const commandsIn = (script) =>
  script
    .replaceAll("\\\n", " ")
    .split("\n")
    .flatMap((line) => {
      const commands = [[]]
      for (const word of parse(line.replace(/ \d>/g, " >"), (name) => `$${name}`)) {
        if (typeof word === "string" || word.op === "glob") commands.at(-1).push(word.pattern ?? word)
        else commands.push([])
      }
      return commands
    })
    .map((words) => words.slice(words.findIndex((word) => !beforeCommand.test(word))))
    .filter(([program]) => program === "ptyard")
    .map((words) => words.slice(1))

const typedIn = (transcript) => transcript.replace(/^(?:\$ (.*)|.*)$/gm, "$1")

const scripts = [
  ...allBlocks("sh"),
  ...allBlocks("console").map(({ where, text }) => ({ where, text: typedIn(text) })),
  ...(await allHelp()).flatMap(({ path, help }) =>
    (help.examples ?? []).map(({ command }) => ({ where: ["ptyard", ...path, "--help"].join(" "), text: command })),
  ),
]

test("commands are found wherever a shell would run them", () => {
  const script =
    "A=1 ptyard ls --json | jq . # ptyard no\nif ptyard send 'a b' \\\n  x 2>&1; then id=$(ptyard start); fi"
  expect(commandsIn(script)).toEqual([["ls", "--json"], ["send", "a b", "x"], ["start"]])
})

test.for(["lss", "ls --jsno", "daemon stat", "wait a --timeout 5", "screen"])("ptyard %s is refused", async (line) => {
  expect((await parseArguments(line.split(" "))).errors).not.toEqual([])
})

test("every ptyard command in the manual and in --help parses", async () => {
  const commands = scripts.flatMap(({ where, text }) => commandsIn(text).map((args) => ({ where, args })))
  const faults = []
  for (const { where, args } of commands) {
    const { errors } = await parseArguments(args)
    faults.push(...errors.map((error) => `${where}: ptyard ${args.join(" ")}: ${error}`))
  }
  expect(faults).toEqual([])
  expect(commands.length).toBeGreaterThan(30)
})
