// The committed report of the public surface. `npm run api` writes it again.
import { SessionsHttp } from "@ptyard/core/http"
import { expect, test } from "vitest"
import { allHelp } from "./command-line.ts"
import { readExports } from "./exports.ts"
import { fieldsOf, typeOf } from "./json-schema.ts"
import { mcpTools } from "./mcp-tools.ts"

const expectReport = (name, sections) =>
  expect(
    `Written by \`npm run api\`. What is here is promised: see docs/internals/contributing.md.\n\n${sections.join("\n\n")}\n`,
  ).toMatchFileSnapshot(`../../api/${name}.txt`, "the public surface has changed; if that is meant, run `npm run api`")

test("the report has the libraries' exports as they are", async () => {
  const { entries, mentioned } = readExports()
  await expectReport("library", [
    ...entries.flatMap(({ name, exports }) => [
      `# ${name}`,
      ...exports.map(({ name, text = "namespace" }) => `## ${name}\n${text}`),
    ]),
    "# Not exported, but part of the types above",
    ...mentioned,
  ])
})

const flagLine = ({ name, aliases, type, description }) => {
  const value =
    { boolean: "", choice: /choices: ([^)]*)/.exec(description.value)?.[1].replaceAll(", ", "|") }[type] ?? type
  return `  ${[`--${name}`, ...aliases].join(", ")} ${value}`.trimEnd()
}

test("the report has the commands and their flags as they are", async () => {
  const sections = (await allHelp()).map(({ path, help }) => {
    const flags = [...help.flags, ...(path.length === 0 ? help.globalFlags : [])]
    return [help.usage, ...flags.map(flagLine).sort()].join("\n")
  })
  await expectReport("commands", sections)
})

test("the report has the MCP tools as they are", async () => {
  const sections = (await mcpTools()).map(({ name, inputSchema, outputSchema }) =>
    [
      name,
      ...fieldsOf(inputSchema).map((field) => `  takes ${field}`),
      ...fieldsOf(outputSchema).map((field) => `  gives ${field}`),
    ].join("\n"),
  )
  await expectReport("mcp", sections.sort())
})

const bodiesOf = ({ content = {} } = {}) =>
  Object.entries(content).map(([media, { schema }]) => `${media.replace("application/", "")} ${typeOf(schema)}`)

test("the report has the HTTP routes as they are", async () => {
  const { paths, components } = SessionsHttp.openApi()
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { parameters, requestBody, responses }]) =>
      [
        `${method.toUpperCase()} ${path}`,
        ...parameters
          .filter((parameter) => parameter.in === "query")
          .map(({ name, required, schema }) => `  query ${name}${required ? "" : "?"}: ${typeOf(schema)}`),
        ...bodiesOf(requestBody).map((body) => `  takes ${body}`),
        ...Object.entries(responses).map(([status, response]) => ["  gives", status, ...bodiesOf(response)].join(" ")),
      ].join("\n"),
    ),
  )
  const named = Object.entries(components.schemas).map(([name, schema]) => `${name} = ${typeOf(schema)}`)
  await expectReport("http", [...routes, ...named.sort()])
})
