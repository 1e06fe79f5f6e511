// The manual's pages, parsed.
import { marked } from "marked"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"

export const root = join(import.meta.dirname, "../..")

/** A page with all its tokens, nested ones too, in order. */
export const parsePage = (path, text) => {
  const tokens = []
  marked.walkTokens(marked.lexer(text), (token) => {
    tokens.push(token)
  })
  return { path, text, tokens }
}

export const readPage = (path) => parsePage(path, readFileSync(join(root, path), "utf8"))

export const pages = [
  "README.md",
  "CHANGELOG.md",
  "packages/core/README.md",
  "packages/dashboard/README.md",
  ...readdirSync(join(root, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
].map(readPage)

/** The fenced blocks of exactly this language, so `ts` leaves out `ts ignore`. `where` is `page:line`. */
export const blocksOf = (page, language) =>
  page.tokens
    .filter(({ type, lang }) => type === "code" && lang === language)
    .map(({ raw, text }) => ({
      text,
      where: `${page.path}:${page.text.slice(0, page.text.indexOf(raw)).split("\n").length}`,
    }))

export const allBlocks = (language) => pages.flatMap((page) => blocksOf(page, language))
