import { Effect } from "effect"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, expect, it } from "vitest"
import { profiles as builtIn } from "../agent/profiles.ts"
import { read } from "../agent/read.ts"
import { followSettings } from "../daemon/settings.ts"
import { jsonSchema, load } from "./file.ts"

const folder = mkdtempSync(join(tmpdir(), "ptyard-test-"))
afterAll(() => rmSync(folder, { recursive: true }))
const path = join(folder, "config.yaml")

const loading = (text) => {
  writeFileSync(path, text)
  return load(path)
}
const profilesIn = (text) => Effect.runSync(loading(text)).profiles

const bot = `agents:
  bot: # a comment
    input: '\\nyou:$'
    approval: '^(Allow .*\\?) \\[y/n\\]$'
    blocks:
      - { kind: prompt, start: '^you: ' }
      - { kind: reply, start: '^bot: ' }
`

it.each([
  ["plainly", bot],
  ["with CRLF and a BOM", `\ufeff${bot.replaceAll("\n", "\r\n")}`],
])("a profile that is written %s is added", (_, text) =>
  expect(read("you: hi\nbot: hello\nyou:", { profiles: profilesIn(text) })).toEqual({
    agent: "bot",
    state: "idle",
    reply: "hello",
  }),
)

it("a built-in profile is mended, and keeps the rest", () => {
  const screen = ["> hi", "", "◆ One", "", "⏺ Two", "", "─".repeat(9), "❯", "─".repeat(9)].join("\n")
  const profiles = profilesIn("agents: { claude: { blocks: [{ kind: reply, start: '^◆ ' }] } }")
  expect([read(screen).reply, read(screen, { profiles }).reply]).toEqual(["Two", "One\n\nTwo"])
})

it("reads booleans, numbers and text as ptyard.yaml does", () => {
  const text = `shellIntegration: False
notify: { bell: no, title: TRUE }
scrollback: "50"
keep: { days: 1.50 }
onAttention: true`
  expect(Effect.runSync(loading(text))).toMatchObject({
    shellIntegration: false,
    notify: { bell: false, title: true },
    scrollback: 50,
    keep: { days: 1.5 },
    onAttention: "true",
  })
  expect(Effect.runSync(loading("notify: off")).notify).toEqual({ desktop: false, bell: false, title: false })
  expect(Effect.runSync(Effect.flip(loading('scrollback: "50001"'))).message).toContain("from 0 to 50000")
})

it("no file, and one that sets nothing, give the defaults", () => {
  expect(Effect.runSync(load(join(folder, "none.yaml"))).profiles).toEqual(builtIn)
  for (const text of ["", "# nothing yet\n", "agents:\n"]) expect(profilesIn(text)).toEqual(builtIn)
})

it.each([
  ["agent: {}", ':1: unknown key "agent"; did you mean "agents"?'],
  [
    "agents:\n  claude:\n    busy: '(a'",
    ":3: agents.claude.busy: /(a/ is not a regular expression: Unterminated group",
  ],
  ["agents:\n  claud:\n    busy: a", ':2: agents.claud: a new agent needs "input"'],
  [
    "agents:\n  codex:\n    blocks:\n      - { kind: said, start: a }",
    ":4: agents.codex.blocks.0.kind: expected prompt,",
  ],
  ["keys: { direct: { zoom: C-a, grid: ctrl+a } }", ":1: keys.direct.grid: ctrl+a is the key of zoom too"],
  ["keys: { direct: { zoom: 'C-\\' } }", ":1: keys.direct.zoom: C-\\ is the key of detach too"],
  ["agents:\n\tbot: {}", ":2: invalid YAML: indent with spaces"],
])("%j is refused with its line and cause", (text, message) =>
  expect(Effect.runSync(Effect.flip(loading(text))).message).toContain(message),
)

it("a pattern that runs away is cut off, and its profile is named", () => {
  const profiles = profilesIn(`${bot}    signs: ['(a+)+$']`)
  expect(() => read(`${"a".repeat(60)}!`, { profiles })).toThrow('the profile "bot" is too slow')
})

it("the daemon follows the file, and keeps the last good settings while it is bad", async () => {
  const logged = []
  const { profiles, refresh } = followSettings(path, (line) => logged.push(line))
  const firstAfter = async (change) => {
    change()
    await Effect.runPromise(refresh)
    return profiles.current()[0].name
  }
  expect(await firstAfter(() => writeFileSync(path, bot))).toBe("bot")
  expect(await firstAfter(() => writeFileSync(path, "agents: ["))).toBe("bot")
  expect(await firstAfter(() => {})).toBe("bot")
  expect(logged).toEqual([expect.stringContaining("config.yaml:1: invalid YAML")])
  expect(await firstAfter(() => rmSync(path))).toBe("claude")
})

it("ships a JSON Schema that is current (run vitest with -u to renew it)", () =>
  expect(`${JSON.stringify(jsonSchema(), null, 2)}\n`).toMatchFileSnapshot("../../settings.schema.json"))

it("a key with two actions does not cost the daemon its shared servers", async () => {
  writeFileSync(path, "keys: { list: { remove: r } }\nsharedServers: [adb]\n")
  const settings = followSettings(path, () => {})
  await Effect.runPromise(settings.refresh)
  expect(settings.sharedServers()).toEqual(["adb"])
})
