import { readFileSync } from "node:fs"
import { join } from "node:path"

const sectionsOf = (checkout, report) =>
  readFileSync(join(checkout, "api", `${report}.txt`), "utf8")
    .split("\n\n")
    .slice(1)
    .map((section) => section.trim().split("\n"))

const exportsOf = (checkout) => {
  let entry
  return sectionsOf(checkout, "library").flatMap(([head]) => {
    if (head.startsWith("# ")) entry = head.slice(2)
    return head.startsWith("## ") ? [[`${entry} ${head.slice(3)}`, []]] : []
  })
}

/** Each section's heading, with the words in it that match. */
const wordsOf = (checkout, report, pattern) =>
  sectionsOf(checkout, report).map(([head, ...lines]) => {
    const [subject, ...rest] = head.split(/ (?=[[<=])/)
    return [subject, [...new Set([...rest, ...lines].join("\n").match(pattern))]]
  })

const fields = /\w+(?=\??:)/g

/** What the reports of a checkout name: each export, each command with its flags, each route and tool with its fields. */
export const publicNames = (checkout) =>
  Object.fromEntries([
    ...exportsOf(checkout),
    ...wordsOf(checkout, "commands", /(?<= )--?[a-zA-Z][\w-]*/g),
    ...wordsOf(checkout, "http", fields),
    ...wordsOf(checkout, "mcp", fields),
  ])
