// Checks that source files import only in the directions that docs/internals/architecture.md describes.
import { readdirSync, readFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"

const packages = join(import.meta.dirname, "../packages")

/** The workspace packages that each package may import. */
const packageUses = { core: [], dashboard: ["core"], cli: ["core", "dashboard"] }

/** The folders of core that each folder may import, beside itself and the shared ones. */
const shared = ["domain", "runtime", "terminal", "text", "typing"]
const folderUses = {
  domain: [],
  runtime: [],
  terminal: [],
  text: [],
  typing: [],
  process: [],
  buffer: [],
  shell: ["process"],
  wait: ["buffer", "shell"],
  store: [],
  pty: ["process"],
  agent: ["wait"],
  workspace: ["process", "protocol", "stack"],
  session: ["agent", "buffer", "pty", "process", "shell", "store", "wait", "workspace"],
  client: ["buffer", "process", "wait"],
  spawner: ["client"],
  testing: ["process", "pty", "recording", "session", "shell"],
  capture: ["client"],
  recording: [],
  supervisor: ["buffer", "client", "process", "store", "wait"],
  stack: ["process", "supervisor"],
  worktree: ["process", "stack", "supervisor"],
  settings: ["agent", "client", "process", "stack", "wait"],
  home: ["process"],
  protocol: ["supervisor"],
  remote: ["client", "home", "keeper", "process", "protocol", "supervisor", "workspace"],
  federation: ["client", "home", "protocol", "remote", "workspace"],
  promise: ["agent", "client", "remote", "session", "supervisor", "worktree"],
  vitest: ["client", "promise", "recording", "session"],
  http: ["client"],
  keeper: ["home", "process", "protocol", "pty"],
  daemon: [
    "agent",
    "client",
    "process",
    "pty",
    "federation",
    "home",
    "keeper",
    "protocol",
    "remote",
    "session",
    "settings",
    "shell",
    "stack",
    "store",
    "supervisor",
  ],
}

/** Libraries that one folder of core keeps to itself. */
const owners = { "node-pty": "pty", koffi: "process", "@xterm/headless": "terminal" }

/** Folders of core that others may import only through their index.ts. */
const sealed = ["wait/echo/"]

const faultOf = (name, file, specifier, typeOnly) => {
  const folder = file.includes("/") ? file.split("/")[0] : undefined
  const used = /^@ptyard\/(\w+)/.exec(specifier)?.[1]
  if (used && !packageUses[name].includes(used)) return `${name} may not use ${used}`
  if (specifier in owners && (name !== "core" || folder !== owners[specifier])) {
    return `only core's ${owners[specifier]}/ may`
  }
  if (/^(effect|@effect\/platform-node)$/.test(specifier)) return "import by subpath, which loads and bundles less"
  if (name === "core" && folder === "terminal" && !typeOnly && /^effect|\/domain\//.test(specifier)) {
    return "terminal/ is plain TypeScript"
  }
  if (!specifier.startsWith(".")) return
  const path = relative(".", join(dirname(file), specifier))
  const entered = sealed.find((each) => name === "core" && path.startsWith(each) && !file.startsWith(each))
  if (entered && path !== `${entered}index.ts`) return `${entered} is sealed: import its index.ts`
  const [target] = path.split("/")
  if (target === ".." && !specifier.endsWith("package.json")) return "that is outside the package's source"
  if (name !== "core" || !folder || folder === "internal" || target === folder || target === "..") return
  if (![...shared, ...(folderUses[folder] ?? [])].includes(target)) return `${folder}/ may not use ${target}`
}

const imports = /^(?:import|export)( type)?\s[^"=]*?from "([^"]+)"|\bimport\("([^"]+)"\)/gm
const faults = Object.keys(packageUses).flatMap((name) =>
  readdirSync(join(packages, name, "src"), { recursive: true })
    .filter((file) => /\.tsx?$/.test(file) && !/\.test\.|\.#/.test(file))
    .flatMap((file) => {
      const source = readFileSync(join(packages, name, "src", file), "utf8")
      const found = [...source.matchAll(imports)].flatMap(([, type, a, b]) => {
        const fault = faultOf(name, file, a ?? b, type !== undefined)
        return fault ? [`imports "${a ?? b}": ${fault}`] : []
      })
      if (/\} = Schema$/m.test(source)) found.push("destructures Schema, which bundles all of it: import the names")
      return found.map((fault) => `packages/${name}/src/${file} ${fault}`)
    }),
)

console.log(faults.length > 0 ? faults.join("\n") : "Imports follow the allowed directions.")
process.exitCode = faults.length > 0 ? 1 : 0
