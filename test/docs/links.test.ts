import Slugger from "github-slugger"
import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, test } from "vitest"
import { pages, parsePage, readPage, root } from "./pages.ts"

const anchorsOf = ({ tokens }) => {
  const slugger = new Slugger()
  return tokens.filter(({ type }) => type === "heading").map(({ text }) => slugger.slug(text))
}

const targetsOf = ({ type, href, raw }) => {
  if (type === "html") return [...raw.matchAll(/\b(?:href|src)="([^"]+)"/g)].map(([, target]) => target)
  return type === "link" || type === "image" ? [href] : []
}

const brokenLinks = (page) =>
  page.tokens.flatMap(targetsOf).filter((target) => {
    if (URL.canParse(target)) return false
    const [file, anchor] = decodeURI(target).split("#")
    const path = join(dirname(page.path), file)
    if (!existsSync(join(root, path))) return true
    return anchor !== undefined && !anchorsOf(file ? readPage(path) : page).includes(anchor)
  })

test("a missing file or heading is a broken link", () => {
  const text = '# A `b`\n[1](#a-b) [2](#c) [3](../LICENSE) ![4](no.svg) [5](../README.md#no) <img src="no.png">'
  expect(brokenLinks(parsePage("docs/page.md", text))).toEqual(["#c", "no.svg", "../README.md#no", "no.png"])
})

test.for(pages)("the relative links of $path resolve", (page) => {
  expect(brokenLinks(page)).toEqual([])
})
