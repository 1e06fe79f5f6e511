// The licences of other people's code that the build copies into ours.
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"

const read = (...path) => readFileSync(join(...path), "utf8").trim()

/** MIT packages that are published without their licence file, with the copyright lines of their sources. */
const copyrights = {
  "@xterm/headless": [
    "Copyright (c) 2017-2019, The xterm.js authors (https://github.com/xtermjs/xterm.js)",
    "Copyright (c) 2014-2016, SourceLair Private Company (https://www.sourcelair.com)",
    "Copyright (c) 2012-2013, Christopher Jeffrey (https://github.com/chjj/)",
  ],
  "yoga-layout": ["Copyright (c) Meta Platforms, Inc. and affiliates."],
}

const mitLicenseOf = (name) => {
  if (!(name in copyrights)) throw new Error(`${name} is bundled but has no licence file; see scripts/licenses.js`)
  return read(import.meta.dirname, "../LICENSE").replace(/^Copyright.*/m, copyrights[name].join("\n"))
}

const noticeOf = (folder) => {
  const { name, version, license } = JSON.parse(read(folder, "package.json"))
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
  const texts = files.length > 0 ? files.map((file) => read(folder, file)) : [mitLicenseOf(name)]
  return [`${name} ${version} (${license})`, ...texts].join("\n\n")
}

const packageOf = (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []

/** One text with the licence of every package that went into these esbuild results. */
export const licensesOf = (...results) => {
  const files = results
    .flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap(({ inputs }) => Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0))
  const notices = [...new Set(files.flatMap(packageOf))].map(noticeOf).sort()
  return `${["This folder holds code from the following packages.", ...notices].join(`\n\n${"-".repeat(80)}\n\n`)}\n`
}
