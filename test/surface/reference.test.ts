// The pages of docs/reference that are made from the code. `npm run api` writes them again.
import { SessionsHttp } from "@ptyard/core/http"
import { expect, test } from "vitest"
import stackSchema from "../../packages/core/ptyard.schema.json" with { type: "json" }
import settingsSchema from "../../packages/core/settings.schema.json" with { type: "json" }
import { titles } from "../../packages/dashboard/src/model/help.ts"
import { bindingsOf, detach, keymap } from "../../packages/dashboard/src/model/keymap.ts"
import { allHelp } from "./command-line.ts"
import { typeOf } from "./json-schema.ts"
import { mcpTools } from "./mcp-tools.ts"

const expectPage = (name, parts) =>
  expect(`${["<!-- Written by `npm run api`. -->", ...parts].filter(Boolean).join("\n\n")}\n`).toMatchFileSnapshot(
    `../../docs/reference/${name}.md`,
    "the reference is out of date: run `npm run api`",
  )

const code = (text) => `\`${text}\``
/** Help is plain text, in which Markdown would take these characters for marks. */
const prose = (text = "") => text.replace(/[\\*_<[$]/g, "\\$&")
const table = (headings, rows) =>
  rows.length === 0
    ? ""
    : [headings, headings.map(() => "---"), ...rows]
        .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
        .join("\n")

const flagRow = ({ name, aliases, type, description }) => [
  code(
    [[`--${name}`, ...aliases].join(", "), ...(type.includes("boolean") || type.startsWith("<") ? [] : [type])].join(
      " ",
    ),
  ),
  prose(description.value),
]

test("the reference has the commands as they are", async () => {
  const [{ help: root }, ...commands] = await allHelp()
  await expectPage("commands", [
    "# Commands",
    "Every command, with its flags. [The command line](command-line.md) has the rules that they share.",
    "## ptyard",
    `Without a command, it opens the dashboard.`,
    table(["Flag", "Meaning"], root.flags.map(flagRow)),
    table(["On any command", "Meaning"], root.globalFlags.map(flagRow)),
    ...commands.flatMap(({ path, help: { description, usage, args = [], flags, examples = [] } }) => [
      `## ${path.join(" ")}`,
      `${code(usage)}: ${prose(description)}`,
      table(
        ["Argument or flag", "Meaning"],
        [...args.map(({ name, description }) => [code(name), prose(description.value)]), ...flags.map(flagRow)],
      ),
      examples.length > 0 && ["```sh", ...examples.map(({ command }) => command), "```"].join("\n"),
    ]),
  ])
})

const alternatives = (schema) => schema.anyOf?.flatMap(alternatives) ?? [schema]

const names = ({ properties = {}, required = [] } = {}) =>
  Object.keys(properties).map((name) => code(required.includes(name) ? name : `${name}?`))

test("the reference has the HTTP routes as they are", async () => {
  const rows = Object.entries(SessionsHttp.openApi().paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { summary, parameters, requestBody }]) => [
      code(`${method.toUpperCase()} ${path}`),
      prose(summary),
      parameters
        .flatMap((each) => (each.in === "query" ? code(each.required ? each.name : `${each.name}?`) : []))
        .join(", "),
      alternatives(requestBody?.content["application/json"].schema ?? {})
        .flatMap(names)
        .join(", "),
    ]),
  )
  await expectPage("routes", [
    "# HTTP routes",
    "The routes of `ptyard serve`. A name with `?` is optional. `GET /openapi.json` has the types of all fields and replies.\n[HTTP](http.md) explains tokens, errors, events and the WebSocket.",
    table(["Route", "Does", "Query", "JSON body"], rows),
  ])
})

test("the reference has the MCP tools as they are", async () => {
  await expectPage("mcp-tools", [
    "# MCP tools",
    "What `ptyard mcp` offers to [an agent](../agents.md), in the words that the agent reads. A name with `?` is optional.",
    ...(await mcpTools()).flatMap(({ name, description, inputSchema }) => [
      `## ${name}`,
      prose(description),
      table(
        ["Takes", "Type", "Meaning"],
        Object.values(inputSchema.properties ?? {}).map((schema, at) => [
          names(inputSchema)[at],
          code(typeOf(schema)),
          prose(schema.description ?? schema.anyOf?.[0].description),
        ]),
      ),
    ]),
  ])
})

/** The words that a key, or each entry under it, takes. The spellings of a boolean are left out. */
const choicesOf = (schema) =>
  alternatives(schema)
    .flatMap((each) => [each, each.items, each.additionalProperties])
    .flatMap((each) => (each?.enum?.includes("true") ? [] : (each?.enum ?? [])))

/** A row for each key that is described, and for those under it. `NAME` stands for a key of the user's own. */
const keyRows = (schema, path = "") =>
  alternatives(schema).flatMap(({ properties = {}, additionalProperties: named, items }) => [
    ...Object.entries(properties).flatMap(([key, value]) => {
      const choices = choicesOf(value)
      const row = [code(path + key), prose(value.description), choices.map(code).join(", ")]
      return [...(value.description || choices.length > 0 ? [row] : []), ...keyRows(value, `${path}${key}.`)]
    }),
    ...(named ? keyRows(named, `${path}NAME.`) : []),
    ...(items && !Array.isArray(items) ? keyRows(items, `${path.slice(0, -1)}[].`) : []),
  ])

/** A key that takes one object or a list of them is described once. */
const keyTable = (rows) => {
  const isRepeated = ([key]) => key.includes("[]") && rows.some(([other]) => other === key.replace("[]", ""))
  return table(
    ["Key", "Meaning", "Choices"],
    rows.filter((row) => !isRepeated(row)),
  )
}

test("the reference has the keys of ptyard.yaml as they are", async () => {
  const rows = keyRows(stackSchema).filter(([key]) => !key.startsWith("`processes."))
  await expectPage("stack-keys", [
    "# Keys of ptyard.yaml",
    "Any other key is an error, unless it begins with `x-`. [Stack files](stack-files.md) explains variables and other tools'\nfiles, and [Supervision](supervision.md) what the keys bring about.",
    "## At the top",
    keyTable(rows),
    "## In a process",
    "`processes` has each process by its name: a command, or these keys.",
    keyTable(keyRows(stackSchema.properties.processes.additionalProperties)),
  ])
})

test("the reference has the settings as they are", async () => {
  await expectPage("settings-keys", [
    "# Keys of the settings",
    "Every key is optional. [Settings](settings.md) says where the file is, and has examples.",
    keyTable(keyRows(settingsSchema)),
  ])
})

test("the reference has the dashboard's keys as they are", async () => {
  const keysOf = ({ keys }) => keys.map((key) => (key === detach ? "the detach key" : code(key))).join(" ")
  await expectPage("dashboard-keys", [
    "# The dashboard's keys",
    "`?` shows the keys in force. [The settings](settings.md#keys) change a key by its action's name, and the palette (`:`)\nreaches an action that has no key. `C-` is Ctrl, and `S-` is Shift.",
    ...Object.keys(keymap).flatMap((context) => [
      `## ${titles[context]}`,
      context === "list"
        ? table(
            ["Keys", "Does", "Action"],
            bindingsOf(context).map(([action, each]) => [keysOf(each), prose(each.help), code(action)]),
          )
        : table(
            ["Keys", "Does"],
            bindingsOf(context).map(([, each]) => [keysOf(each), prose(each.help)]),
          ),
    ]),
  ])
})
