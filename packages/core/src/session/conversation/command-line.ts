// The command lines of coding agents.
import { basename } from "node:path"

const programName = /^\.?(claude|codex|gemini|opencode)(?:-code|-cli|-ai)?(?:@.*|\.(?:[cm]?js|exe))?$/
const launchers = /^(?:node|bun|env|npx|bunx)$/

/** The agent that a command line runs, and the index of the word that names it. */
export const agentIn = (argv: ReadonlyArray<string>): { readonly agent: string; readonly at: number } | undefined => {
  const at = argv.findIndex((word) => !launchers.test(basename(word)) && !/^-|^\w+=/.test(word))
  const agent = programName.exec(basename(argv[at] ?? ""))?.[1]
  return agent === undefined ? undefined : { agent, at }
}
