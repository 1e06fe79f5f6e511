// The command lines of coding agents, and how one becomes the command line that reopens a conversation.
import * as Result from "effect/Result"
import { basename } from "node:path"

const programName = /^\.?(claude|codex|gemini|opencode)(?:-code|-cli|-ai)?(?:@.*|\.(?:[cm]?js|exe))?$/
const launchers = /^(?:node|bun|env|npx|bunx)$/

/** The agent that a command line runs, and the index of the word that names it. */
export const agentIn = (argv: ReadonlyArray<string>): { readonly agent: string; readonly at: number } | undefined => {
  const at = argv.findIndex((word) => !launchers.test(basename(word)) && !/^-|^\w+=/.test(word))
  const agent = programName.exec(basename(argv[at] ?? ""))?.[1]
  return agent === undefined ? undefined : { agent, at }
}

/** The conversation that a command line names by its id, as in `codex resume ID`. */
export const conversationIn = (argv: ReadonlyArray<string>): string | undefined =>
  argv.flatMap((word) => /^(?:--\w+=)?([\da-f]{8}-[\da-f-]{27}|ses_\w+)$/.exec(word)?.[1] ?? [])[0]

/** An agent's arguments. Each list has its names with blanks between them. */
interface Syntax {
  /** The word that comes before a conversation's id. */
  readonly resume: string
  /** The options that take no value, and the options that take several. */
  readonly switches: string
  readonly lists: string
  /** The short options that take one value. A long option that is no switch or list is assumed to take one too. */
  readonly short: string
  /** The options that send the agent something, or choose a conversation. */
  readonly dropped: string
  /** The options and subcommands with which the agent would not come back where it was. */
  readonly refused: string
  /** A word that belongs to no option is a folder, and not a prompt. */
  readonly takesFolder?: boolean
}

const syntaxes: Readonly<Record<string, Syntax>> = {
  claude: {
    resume: "--resume",
    switches: `--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief --chrome -c
      --continue --dangerously-skip-permissions --disable-slash-commands --exclude-dynamic-system-prompt-sections
      --fork-session --ide --restricted --safe-mode --strict-mcp-config --verbose`,
    lists: `--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file --mcp-config
      --tools`,
    short: "-d -n -r",
    dropped: "-c --continue --file --fork-session --from-pr -r --resume --session-id --teleport",
    refused: "--bg --background --cloud -p --print -w --worktree",
  },
  codex: {
    resume: "resume",
    switches: `--all --approve-for-me --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust
      --full-auto --include-non-interactive --last --oss --search --strict-config --yolo`,
    lists: "-i --image",
    short: "-a -C -c -m -p -s",
    dropped: "--all -i --image --include-non-interactive --last",
    refused: "--cloud e exec review --worktree",
  },
  gemini: {
    resume: "--resume",
    switches: "--accept-raw-output-risk -d --debug --raw-output -s --sandbox --screen-reader --skip-trust -y --yolo",
    lists: "",
    short: "-e -i -m -o -r",
    dropped: "-i --prompt-interactive -r --resume --session-file --session-id",
    refused: "-p --prompt -w --worktree",
  },
  opencode: {
    resume: "--session",
    switches: "--auto -c --continue --fork --mdns --mini --print-logs --pure",
    lists: "--cors",
    short: "-m -s",
    dropped: "-c --continue --fork --prompt -s --session",
    refused: "attach pr run",
    takesFolder: true,
  },
}

/** The plainest command line that reopens a conversation. */
export const plainReopening = (agent: string, id: string): string => `${agent} ${syntaxes[agent]?.resume} ${id}`

/**
 * A command line with the same options that reopens the conversation `id` and has no prompt, or else the reason why
 * there is none.
 */
export const reopeningOf = (
  argv: ReadonlyArray<string>,
  agent: string,
  id: string,
): Result.Result<Array<string>, string> => {
  const [found, syntax] = [agentIn(argv), syntaxes[agent]]
  if (found?.agent !== agent || !syntax) return Result.fail("another program started the agent")
  const isIn = (names: string, name: string) => name !== "" && names.split(/\s+/).includes(name)
  const kept = [...argv.slice(0, found.at + 1), syntax.resume, id]
  const rest = argv.slice(found.at + 1)
  const isValueNext = () => rest[0] !== undefined && !rest[0].startsWith("-")

  for (let word = rest.shift(); word !== undefined && word !== "--"; word = rest.shift()) {
    const name = word.startsWith("-") ? word.replace(/=.*/s, "") : word
    if (isIn(syntax.refused, name)) return Result.fail(`it was started with ${name}`)
    if (!word.startsWith("-")) {
      if (syntax.takesFolder) kept.push(word)
      continue
    }
    const isSwitch = isIn(syntax.switches, name) || name.startsWith("--no-")
    const isList = isIn(syntax.lists, name)
    const isShort = !name.startsWith("--")
    if (isShort && !isSwitch && !isList && !isIn(syntax.short, name))
      return Result.fail(`its option ${name} is not known`)
    const takesValue = word === name && (isSwitch ? /^(?:true|false)$/.test(rest[0] ?? "") : isValueNext())
    const values = takesValue ? [rest.shift()!] : []
    if (takesValue && isList) while (isValueNext()) values.push(rest.shift()!)
    if (isIn(syntax.dropped, name)) continue
    // Joined to its option, a word cannot be taken for a prompt, even if the option is a switch of a later release.
    const isJoined = takesValue && !isList && (isSwitch || !isShort)
    kept.push(...(isJoined ? [`${name}=${values[0]}`] : [word, ...values]))
  }
  return Result.succeed(kept)
}

const doubleQuoted = String.raw`"(?:[^"\\$\x60]|\\.|\$\w|\$\{\w+\}|\$\([^()"]*\))*"`
const shellWords = new RegExp(String.raw`(?:[^\s'"\\;&|<>(){}$\x60#*?!]|\\.|'[^']*'|${doubleQuoted})+`, "g")

/** As `reopeningOf`, for a line that was typed into a shell. The words that stay keep their quotes. */
export const typedReopeningOf = (line: string, agent: string, id: string): Result.Result<string, string> => {
  const tooMuch = Result.fail("its command line is more than a program and its arguments")
  const words = line.trim().match(shellWords) ?? []
  if (/[^ \t]/.test(line.trim().replace(shellWords, "")) || words.some((word) => /^['"\\]+-/.test(word))) return tooMuch
  return Result.flatMap(reopeningOf(words, agent, id), (kept) =>
    kept.some((word) => /\$\(|\p{Cc}/u.test(word)) ? tooMuch : Result.succeed(kept.join(" ")),
  )
}
