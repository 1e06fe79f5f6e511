// Plays docker and kubectl, as far as ptyard uses them. Each folder in $CONTAINERS is a container, and its home.
import { spawn } from "node:child_process"
import { appendFileSync, existsSync, readdirSync } from "node:fs"
import { join } from "node:path"

const [program, ...args] = process.argv.slice(2)
const { CONTAINERS: root, PTYARD_BIN } = process.env
const names = readdirSync(root).filter((name) => !name.startsWith("."))
const fail = (message) => {
  console.error(message)
  process.exit(1)
}

appendFileSync(join(root, ".calls"), `${[program, ...args].join(" ")}\n`)
if (existsSync(join(root, ".denied")))
  fail('Error from server (Forbidden): pods is forbidden: User "guest" cannot list them')

if (args[0] === "ps") console.log(names.join("\n"))
else if (args[0] === "get")
  console.log(JSON.stringify({ items: names.map((name) => ({ metadata: { name }, status: { phase: "Running" } })) }))
else {
  const home = join(root, args.find((arg) => names.includes(arg)) ?? fail("no such container"))
  if (existsSync(join(home, "bare")))
    fail('OCI runtime exec failed: exec: "ptyard": executable file not found in $PATH')
  const env = { ...process.env, PTYARD_HOME: home }
  spawn(process.execPath, [PTYARD_BIN, ...args.slice(args.indexOf("ptyard") + 1)], { env, stdio: "inherit" }).on(
    "exit",
    process.exit,
  )
}
