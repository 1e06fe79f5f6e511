// node test/released/write.js [CHECKOUT]: records what a built release promises, in place of the release before it.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { runScript } from "./script.js"

const stack = `name: shop
processes:
  migrate: { command: echo migrated }
  api: { command: echo listening; exec cat, ready: { log: listening }, dependsOn: { migrate: completed } }
`

const commands = [
  `ptyard start -n job --size 40x5 --title Job --json -- sh -c 'echo "name?"; read name; echo "hi $name"; read x; exit 3'`,
  "ptyard wait job --text 'name?'",
  "ptyard start -n job -- cat",
  "ptyard send job world --enter",
  "ptyard wait job --regex 'hi (\\w+)\\n' --json",
  "ptyard wait job --text never --timeout 100ms",
  "ptyard screen job",
  "ptyard screen job --json",
  "ptyard resize job 50x6 --json",
  "ptyard keys job Enter",
  "ptyard wait job --exit",
  "ptyard wait job --text never",
  "ptyard send job late",
  "ptyard rename job done --json",
  "ptyard ls --json",
  "ptyard logs done",
  "ptyard logs done -n 2 --json",
  "ptyard logs done --raw",
  "ptyard grep -i HI",
  "ptyard grep absent",
  "ptyard restart done && ptyard wait done --text 'name?' && ptyard logs done -n 2",
  "ptyard kill done --json",
  "ptyard rm done",
  "ptyard screen done",
  "ptyard wait",
  "ptyard start -- no-such-program",
  "ptyard capture -- printf 'one\\ntwo'",
  "ptyard capture --json -- sh -c 'echo out; exit 2'",
  `printf '${stack}' > ptyard.yaml && ptyard check`,
  "ptyard up -d --wait > /dev/null",
  "ptyard wait api --ready > /dev/null && ptyard logs migrate api",
  "ptyard ls --json",
  "ptyard down --json",
  "echo 'job: echo ran; exit 5' > Procfile && ptyard up --plain -f Procfile > /dev/null",
  "ptyard start -n shell -- sh > /dev/null && ptyard exec shell 'echo out; (exit 3)'",
  "ptyard exec shell 'cd /' && ptyard exec shell pwd",
  "ptyard daemon status --json",
  "ptyard daemon stop",
  "ptyard daemon status",
]

const checkout = resolve(process.argv[2] ?? join(import.meta.dirname, "../.."))
const { version } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"))
const folder = join(import.meta.dirname, "fixtures", version)
rmSync(join(folder, ".."), { recursive: true, force: true })
mkdirSync(join(folder, "programs"), { recursive: true })

/** One entry a line. */
const save = (name, entries) =>
  writeFileSync(join(folder, name), `[\n${entries.map((entry) => JSON.stringify(entry)).join(",\n")}\n]\n`)

const cwd = mkdtempSync(join(tmpdir(), "ptyard-release-"))
const env = { PATH: process.env.PATH, PTYARD_HOME: join(cwd, "home"), XDG_CONFIG_HOME: join(cwd, "config") }
save("script.json", runScript(checkout, commands, { cwd, env }))
rmSync(cwd, { recursive: true })

const pages = readdirSync(join(checkout, "docs"), { recursive: true }).filter((name) => name.endsWith(".md"))
for (const page of ["README.md", ...pages.map((name) => `docs/${name}`)]) {
  const samples = [...readFileSync(join(checkout, page), "utf8").matchAll(/^```ts\n([^]*?)^```$/gm)]
  for (const [index, [, text]] of samples.entries())
    writeFileSync(
      join(folder, "programs", `${page.replace(/^docs\/|\.md$/g, "").replace("/", "-")}-${index + 1}.mts`),
      text,
    )
}
