import type { Profile } from "./profile.ts"

const re = (source: TemplateStringsArray, ...parts: Array<string>) => new RegExp(String.raw(source, ...parts), "u")

/** Rows of hints below an input box. A shell's prompt, after the agent has quit, is not indented and so not one. */
const hints = String.raw`(?:\n(?: .*|[?⏵].*|esc to .*)?){0,12}`
const roundBox = (promptSymbol: string) => String.raw`╭─+╮\n *│ ${promptSymbol}(?: .*)?│\n(?: *│.*\n)* *╰─+╯`
const ruledBox = String.raw`[─╌]{8}.*\n ?[❯>│](?!\s\d\. (?:Yes|No))(?:\s.*)?\n(?:(?:  .*)?\n)* ?[─╌]{8,}`

const claude: Profile = {
  name: "claude",
  signs: [
    /Claude Code|CLAUDE\.md|code\.claude\.com|ANTHROPIC_API_KEY: /,
    /^⏺ /m,
    /^ {2}⎿ {2}/m,
    /^[✢✳✶✻✽] \S+(?:…| for \d)/m,
    /^[ │]*❯ 1\. Yes/m,
    /enter to \w+ · esc to cancel$/,
  ],
  input: re`(?<=^|\n) ?(?:${roundBox("[>❯]")}|${ruledBox})${hints}$`,
  draft: /^ ?[─╌]{8}.*\n ?[❯>](?: Try ".*"(?=\n))?([^]*?)\n ?[─╌]{8}/,
  busy: /esc to interrupt/,
  approval: /^[ │]*(.*\?)[ │]*\n(?:.*\n){0,12}?[ │]*❯ (?:\d\. |Yes|No)/m,
  dialogs: [
    { kind: "auth", pattern: /^ *(Select login method|Paste code here if prompted|Browser didn't open)/m },
    { kind: "question", pattern: /^[─▔]{8,}\n+(?: +Ask · .*\n+)? +(\S.*)\n(?:(?: .*)?\n)* .*esc to \w+$/im },
    {
      kind: "question",
      pattern: /^ +(\S.*)\n(?:(?: .*)?\n){0,4} *❯ \d\. |^ .*(?:esc to cancel|Enter to continue…?)$/im,
    },
  ],
  blocks: [
    { kind: "working", start: /^[·✢✳✶✻✽*] \S.*(?:…|\.\.\.)/ },
    { kind: "prompt", start: /^[>❯](?!.*(?:\n {2}.*)*\n ?[─╌]{8}) (?!\d\. (?:Yes|No))/ },
    { kind: "error", start: /^(?:[∷⏺●]| {2}⎿ ) API Error/ },
    { kind: "interrupted", start: /^(?:∷| {2}⎿)\s+Interrupted/ },
    { kind: "tool", start: /^[⏺●] .*(?:\n {2}.*)*?\n {2}⎿(?!\s+(?:Interrupted|API Error))/ },
    { kind: "reply", start: /^[⏺●] /, inks: ["plain"] },
    {
      kind: "tool",
      start: /^[⏺●] (?:.*\(MCP\)|[A-Z][\w:-]*(?: [A-Z]\w*)?\((?:[^]*\))?(?:…)?$|.*\(ctrl\+o to expand\))/,
    },
    { kind: "tool", start: /^[⏺●] [A-Z]\w*\(.*\)\n(?! {2})/ },
    { kind: "reply", start: /^[⏺●] / },
    // Claude Code sums up tool calls in a line that is indented like a paragraph of the reply above it.
    { kind: "tool", start: /^ {2}(?:[A-Z][a-z]+ (?:for )?\d|Call(?:ed|ing) \S).*$/, inks: ["faint"] },
    {
      kind: "tool",
      start: /^ {2}(?:Thought for \d+\w+|(?:Ran|Read|Listed|Searched for) \d+ (?:shell )?\w+)(?:, .*)?$/,
      inks: ["none"],
    },
    { kind: "tool", start: /^ {2}[A-Z]\w+ing\b.*(?:\n {2}.*)*?\n {2}⎿/ },
    { kind: "other", start: /^ {20,}\S/, inks: ["faint"], atEnd: true },
  ],
  scrolled: /\(ctrl\+end\) ↓/,
}

const codexStatus = String.raw`(?=.*(?:\d% (?:context )?left|⏎ send|\? for shortcuts|\S · [~/])).*`
const codexTools = "Called|Calling|Ran|Running|Explored|Exploring|Edited|Added|Deleted|Searched|Waited|Updated Plan"

const codex: Profile = {
  name: "codex",
  signs: [
    /OpenAI Codex|(?:running|Ask|Allow|tell|Welcome to) Codex|Codex can read/,
    /^(?:▌ )?[•◦] .*\(\d+[hms].* to interrupt\)/m,
    /^• \w+.*\n {2}└ /m,
    /^codex$/m,
    /^› 1\. Yes/m,
    /^ {2}enter \w+ · esc back/m,
  ],
  input: re`(?<=^|\n)[›▌](?! \d\. (?:Yes|No)| • )(?: .*)?(?:\n(?:[ ▌].*)?)*?\n${codexStatus}(?![^]*\n {2}(?:enter \w+ · esc back|Press enter))${hints}$`,
  draft: /^›(?: Ask Codex to do anything(?=\n))?([^]*)\n\n {2}\S.* · [~/]/,
  busy: /esc to interrupt/,
  approval:
    /^[ ▌]*((?:Would you like to|Do you \w+|Allow|Trust this) [^?\n]*\?|Since this folder.*)(?:.*\n){1,40}?[ ▌]*[›>] \d\. (?![^]*\n› (?!\d\. ))/m,
  dialogs: [
    {
      kind: "auth",
      pattern: /^(?:> \d\.| ) ((?:Sign in with|Sign in another|Finish signing in|Use your own OpenAI).*)$/m,
    },
    {
      kind: "question",
      pattern: /^ {2}(\S.*)\n+(?: {2}\d+\. .*\n(?: {4}.*\n)*)*[›>] \d+\. [^]*\n {2}.*\b(?:enter|esc)\b.*$/im,
    },
    { kind: "question", pattern: /^ {2}(?:Press enter to |enter \w+ · esc ).*$(?![^])/m },
  ],
  blocks: [
    { kind: "working", start: /^(?:▌ )?[•◦]? ?\S.*\(\d+[hms].* to interrupt\)/ },
    { kind: "prompt", start: /^›\s(?!\d\. Yes)/ },
    { kind: "prompt", start: /^user\n/, indent: 0 },
    { kind: "interrupted", start: /^■ Conversation interrupted/ },
    { kind: "error", start: /^■ /, indent: 0 },
    { kind: "folded", start: /^▸ Worked for / },
    { kind: "tool", start: re`^• (?:${codexTools})\b(?:.*\n {2}[└│](?! Tip: )|.*\(\+\d+ -\d+\)(?:\n|$)|$)` },
    { kind: "tool", start: /^ {4}[▸▾] /, inks: ["faint", "none"] },
    { kind: "tool", start: /^⚡ ?\w/ },
    { kind: "other", start: /^thinking\n/, indent: 0 },
    { kind: "other", start: /^─+ Worked for|^─{8}|^ {2}└ Tip: / },
    { kind: "other", start: /^ {2}Worked for <?\d/, inks: ["faint", "none"] },
    { kind: "reply", start: /^• / },
    { kind: "reply", start: /^codex\n/, indent: 0 },
  ],
  scrolled: /Back to bottom · esc/,
}

const geminiStatus = String.raw`(?=.*(?:sandbox|context left|gemini-))\S.*`
/**
 * The spinner and a hint share the row above the rule. The line to type on may have half blocks around it. One that is
 * marked `!` runs shell commands, and is no place for a prompt.
 */
const geminiBox = String.raw`(?:(?: [⠀-⣿] | {20}).*\n)?─{8,}\n(?:(?: .*|[▀▄]+)?\n){0,5}? [>*](?: .*)?(?:\n(?: {3}.*|[▀▄]+)?)*\n \S.*`

const gemini: Profile = {
  name: "gemini",
  signs: [
    /GEMINI\.md|Gemini CLI|Enter Gemini API Key|^Please visit the following URL to authorize the application:/m,
    /Type your message or @path/,
    /\bgemini-\d/,
    /^✦ /m,
    /\(esc to cancel, \d/,
    /^ ?│ +● \d\. /m,
  ],
  input: re`(?<=^|\n)(?:${roundBox("[>*]")}|${geminiBox})(?:\n(?: .*|${geminiStatus})?){0,12}$`,
  draft: /^ [>*](?: +Type your message or @path.*)?((?: .*)?(?:\n+ {3}.*)*)/m,
  busy: /\(esc to cancel|^ [⠀-⣿] /,
  approval:
    /^[ │]*(.*\?)[ │]*\n(?:.*\n){0,12}?[ │]*● (?:\d\. )?(?:Yes|Allow|Trust)(?![^]*(?:\n ?╭|is restarting|Gemini CLI v\d))/m,
  dialogs: [
    {
      kind: "auth",
      pattern: /^ ?│ +(How would you like to authenticate.*?\?|Enter Gemini API Key|Waiting for auth\w*)/m,
    },
    { kind: "auth", pattern: /^(Enter the authorization code)/m },
    {
      kind: "question",
      pattern:
        /^ ?╭─+╮\n(?: ?│ +│\n)*(?:│ Answer Questions.*\n.*\n)? ?│ +(?:\? +)?(\S.*?) *│\n(?: ?│.*\n)*? ?│ .*(?:● +\d+\. |Esc to ).*\n(?: ?│.*\n)* ?╰─+╯$(?![^])/m,
    },
    { kind: "question", pattern: /^ ?│ +● +\d+\. (.*?) *│\n(?: ?│.*\n)* ?╰─+╯$(?![^])/m },
  ],
  blocks: [
    { kind: "working", start: /^ ?[⠀-⣿] .*\(esc to cancel/ },
    { kind: "prompt", start: /^╭─+╮\n│ +> / },
    { kind: "prompt", start: /^ ?> / },
    { kind: "error", start: /^✕ |^⚠\S* +Response (?:truncated|stopped)|^ℹ .*request has been halted/ },
    { kind: "interrupted", start: /^ℹ Request cancelled/ },
    { kind: "tool", start: /^ ?╭─+╮/, indent: 1 },
    { kind: "tool", start: /^ {2}[✓✗x?⊶⊷o-] {2}[A-Z]\w+ /, inks: ["colour", "red", "faint", "none"] },
    { kind: "other", start: /^ *Using:? \d+ (?:\S+\.md|context|open|MCP) (?:file|server)/, atEnd: true },
    { kind: "reply", start: /^✦ / },
  ],
  retrying: /Trying to reach .*\(Attempt \d+\/\d+\)/,
  gutter: /^ *\d+(?: |$)/,
  titles: { idle: /^◇ +Ready/, working: /^✦ /, blocked: /^✋ +Action Required/ },
}

const opencode: Profile = {
  name: "opencode",
  signs: [/^ +╹▀{8}/m, /ctrl\+p commands/, /^ {5}▣ {2}\S.* · /m, /^ +┃ +(?:△ Permission required|.*esc dismiss)/m],
  input: /(?<=^|\n)(?: +┃.*\n){3,} +╹▀+(?:\n(?: .*)?)*$/,
  draft: /^ +┃\n(?: +┃ {2}Ask anything(?:…|\.\.\.).*)?([^]*?)\n +┃\n +┃.*\n +╹/,
  busy: /[■⬝]{8}|esc (?:again to )?interrupt/,
  retrying: /[■⬝]{8} (.*\[retrying[^\]\n]*\]?)/,
  approval:
    /^ +┃ +△ ((?:Permission required|Always allow|Reject permission).*(?:\n +┃(?! +Allow once).*){0,4})(?:\n +┃.*)*$(?![^])/m,
  dialogs: [
    { kind: "question", pattern: /(?:^|\n\n) +┃\n +┃ +(\S.*)\n(?: +┃.*\n)* +┃ .*esc dismiss/ },
    { kind: "auth", pattern: / {3}(Connect a provider|Select auth method|API key) {12,}esc(?: {3}|$)/m, overlay: true },
    { kind: "question", pattern: / {3}([A-Z]\w*(?: \S+){0,5}) {20,}esc(?: {3}|$)/m, overlay: true },
  ],
  // Prompts, tool calls and errors differ only in the colour of the bar beside them.
  blocks: [
    { kind: "error", start: /^ {2}┃/, inks: ["red"] },
    { kind: "prompt", start: /^ {2}┃/, inks: ["colour"] },
    { kind: "prompt", start: /^ {2}┃\n {2}┃ {2}(?![$#←→%] )/, inks: ["none"] },
    { kind: "tool", start: /^ {2}┃/ },
    { kind: "other", start: /^ {5}▣ {2}.* · \d[\d.]*(?:ms|s|m|h)(?: \d+[ms])?$/ },
    { kind: "interrupted", start: /^ {5}▣ {2}/ },
    { kind: "other", start: /^ {5}(?:[+-] Thought|[⠀-⣿] Thinking)\b/, inks: ["colour", "faint", "none"] },
    { kind: "tool", start: /^ {5}(?:[→←✱⚙◈◇⟳✗✓↳$⠀-⣿] \S|% WebFetch)/, inks: ["faint", "red"] },
    { kind: "tool", start: /^ {5}~ [A-Z]\w+ing [\w ]+(?:…|\.\.\.)$/ },
    { kind: "tool", start: /^ {5}[→←✱⚙◈◇⟳] [A-Z]/, inks: ["none"] },
    { kind: "reply", start: /^ {5}/, indent: 5 },
  ],
  scrolled: /(?:^|\n)(?! {5}▣ {2}).*$/,
  toast: /^.{20,} {2}┃(?: +┃)?$/m,
  sidebar: /(?<= {2})• OpenCode \S+$/,
}

/** The built-in profiles: Claude Code, Codex, Gemini CLI and opencode. */
export const profiles: ReadonlyArray<Profile> = [claude, codex, gemini, opencode]
