/** A kind of paragraph in an agent's transcript, and how to know it. */
export interface BlockRule {
  /** `working` is the spinner. `other` is left out of replies, as tool calls are. */
  readonly kind: "prompt" | "reply" | "tool" | "working" | "other"
  /** Tried on the text from a row to the next blank one; begin it with `^`. What it matches is cut from a reply. */
  readonly start: RegExp
  /** Later rows belong to the block while they are indented this far. Default: 2. */
  readonly indent?: number
}

/** How to read one agent's screen. */
export interface Profile {
  readonly name: string
  /** Text that gives this agent away. The profile with most signs wins; its input box counts for two. */
  readonly signs: ReadonlyArray<RegExp>
  /** The input box and all that is below it; end it with `$`. */
  readonly input: RegExp
  /** Text in or below the input box that shows work going on. */
  readonly busy?: RegExp
  /** A question that only the user may answer. Its first group, if it has one, is the question. */
  readonly approval: RegExp
  /** The first rule that fits a row decides. */
  readonly blocks: ReadonlyArray<BlockRule>
}

const re = (source: TemplateStringsArray, ...parts: Array<string>) => new RegExp(String.raw(source, ...parts), "u")

/** Rows of hints below an input box. A shell's prompt, after the agent has quit, is not indented and so not one. */
const hints = String.raw`(?:\n(?: .*|[?⏵].*|esc to .*)?){0,12}`
const roundBox = (mark: string) => String.raw`╭─+╮\n *│ ${mark}(?: .*)?│\n(?: *│.*\n)* *╰─+╯`
const ruledBox = String.raw`[─╌]{8}.*\n ?[❯>│](?!\s\d\. )(?:\s.*)?\n(?:(?:  .*)?\n)* ?[─╌]{8,}`

const claude: Profile = {
  name: "claude",
  signs: [/Claude Code|CLAUDE\.md/, /^⏺ /m, /^ {2}⎿ {2}/m, /^[✢✳✶✻✽] \S+…/m, /^[ │]*❯ 1\. Yes/m],
  input: re`(?<=^|\n) ?(?:${roundBox("[>❯]")}|${ruledBox})${hints}$`,
  busy: /esc to interrupt/,
  approval: /^[ │]*(.*\?)[ │]*\n(?:.*\n){0,12}?[ │]*❯ \d\. /m,
  blocks: [
    { kind: "working", start: /^[·✢✳✶✻✽*] \S.*(?:…|\.\.\.)/ },
    { kind: "prompt", start: /^[>❯](?!.*(?:\n {2}.*)*\n ?[─╌]{8}) (?!\d\. (?:Yes|No))/ },
    {
      kind: "tool",
      start: /^[⏺●] (?:.*\(MCP\)|[A-Z][\w:-]*(?: [A-Z]\w*)?\((?:[^]*\))?(?:…)?$|.*\(ctrl\+o to expand\))/,
    },
    { kind: "tool", start: /^[⏺●] .*(?:\n {2}.*)*?\n {2}⎿(?!\s+Interrupted)/ },
    { kind: "tool", start: /^[⏺●] [A-Z]\w*\(.*\)\n(?! {2})/ },
    { kind: "reply", start: /^[⏺●] / },
    { kind: "other", start: /^ {2}⎿\s+Interrupted/ },
  ],
}

const codexStatus = String.raw`(?=.*(?:\d% (?:context )?left|⏎ send|\? for shortcuts)).*`
const codexTools = "Called|Calling|Ran|Running|Explored|Exploring|Edited|Added|Deleted|Searched|Waited|Updated Plan"

const codex: Profile = {
  name: "codex",
  signs: [
    /OpenAI Codex|running Codex|Ask Codex|Allow Codex|tell Codex/,
    /^(?:▌ )?[•◦] .*\(\d+[hms].* to interrupt\)/m,
    /^• \w+.*\n {2}└ /m,
    /^codex$/m,
    /^› 1\. Yes/m,
  ],
  input: re`(?<=^|\n)[›▌](?! \d\. | • )(?: .*)?(?:\n(?:[ ▌].*)?)*?\n${codexStatus}${hints}$`,
  approval: /^[ ▌]*(.*\?|.*Since this folder.*)\n(?:.*\n){0,20}?[ ▌]*[›>] \d\. /m,
  blocks: [
    { kind: "working", start: /^(?:▌ )?[•◦]? ?\S.*\(\d+[hms].* to interrupt\)/ },
    { kind: "prompt", start: /^›\s(?!\d\. Yes)/ },
    { kind: "prompt", start: /^user\n/, indent: 0 },
    { kind: "tool", start: re`^• (?:${codexTools})\b(?:.*\n {2}[└│]|.*\(\+\d+ -\d+\)|$)` },
    { kind: "tool", start: /^⚡ ?\w/ },
    { kind: "other", start: /^thinking\n/, indent: 0 },
    { kind: "other", start: /^─+ Worked for|^─{8}/ },
    { kind: "reply", start: /^• / },
    { kind: "reply", start: /^codex\n/, indent: 0 },
  ],
}

const geminiStatus = String.raw`(?=.*(?:sandbox|context left|gemini-))\S.*`

const gemini: Profile = {
  name: "gemini",
  signs: [/GEMINI\.md|Gemini CLI/, /Type your message or @path/, /\bgemini-\d/, /^✦ /m, /\(esc to cancel, \d/],
  input: re`(?<=^|\n)${roundBox("[>!*]")}(?:\n(?: .*|${geminiStatus})?){0,12}$`,
  approval: /^[ │]*(.*\?)[ │]*\n(?:.*\n){0,8}?[ │]*● (?:\d\. )?(?:Yes|Allow|Trust)/m,
  blocks: [
    { kind: "working", start: /^ ?[⠀-⣿] .*\(esc to cancel/ },
    { kind: "prompt", start: /^╭─+╮\n│ +> / },
    { kind: "prompt", start: /^ ?> / },
    { kind: "tool", start: /^ ?╭─+╮/, indent: 1 },
    { kind: "other", start: /^ *Using:? \d+ .*(?:file|server)/ },
    { kind: "reply", start: /^✦ / },
  ],
}

/** The built-in profiles: Claude Code, Codex and Gemini CLI. */
export const profiles: ReadonlyArray<Profile> = [claude, codex, gemini]
