import { Result } from "effect"
import { expect, test } from "vitest"
import { agentIn, reopeningOf, typedReopeningOf } from "./command-line.ts"

const reopened = (line) => {
  const argv = line.split(" ")
  return Result.merge(Result.map(reopeningOf(argv, agentIn(argv)?.agent, "ID"), (words) => words.join(" ")))
}

test.each([
  ["claude PROMPT", "claude --resume ID"],
  ["claude --verbose PROMPT --model opus -n me", "claude --resume ID --verbose --model=opus -n me"],
  ["claude -c PROMPT --add-dir a b -- -PROMPT", "claude --resume ID --add-dir a b"],
  ["claude --resume OLD --fork-session --session-id=OLD PROMPT", "claude --resume ID"],
  ["claude --a-later-switch PROMPT", "claude --resume ID --a-later-switch=PROMPT"],
  ["npx -y @anthropic-ai/claude-code@2 PROMPT", "npx -y @anthropic-ai/claude-code@2 --resume ID"],
  ["codex -c a=1 -s read-only --search PROMPT -i a.png b.png", "codex resume ID -c a=1 -s read-only --search"],
  ["codex resume --last PROMPT", "codex resume ID"],
  ["env A=1 codex fork OLD PROMPT", "env A=1 codex resume ID"],
  ["node /bin/gemini -y PROMPT PROMPT -i PROMPT -r latest", "node /bin/gemini --resume ID -y"],
  ["gemini --yolo false --prompt-interactive=PROMPT", "gemini --resume ID --yolo=false"],
  ["opencode ../app --prompt PROMPT -c -m a/b", "opencode --session ID ../app -m a/b"],
  ["firejail claude", "another program started the agent"],
  ["claude -p PROMPT", "it was started with -p"],
  ["codex exec PROMPT", "it was started with exec"],
  ["gemini -yi PROMPT", "its option -yi is not known"],
])("%s: %s", (line, expected) => {
  expect(reopened(line)).toBe(expected)
})

const typed = (line) => Result.merge(typedReopeningOf(line, "claude", "ID"))

test("a typed line keeps its variables and quotes, and loses its prompt", () => {
  expect(typed(`A="$B c" ~/bin/claude --name 'a; b' "$(cat task.md) it's" `)).toBe(
    `A="$B c" ~/bin/claude --resume ID --name='a; b'`,
  )
})

test.each([
  "make && claude",
  "claude; rm -r build",
  "claude\nrm -r build",
  "cat task | claude",
  "claude $FLAGS",
  "claude '--verbose'",
  'claude --name "$(make name)"',
])("%j is not typed again", (line) => {
  expect(typed(line)).toMatch(/more than a program/)
})
