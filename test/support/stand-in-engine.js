// Plays docker, as far as ptyard uses it. Each folder in $CONTAINERS is a container, and its home. One that is called
// SERVICE-NUMBER has the labels of Compose.
import { spawn } from "node:child_process"
import { appendFileSync, existsSync, readdirSync } from "node:fs"
import { join } from "node:path"

const args = process.argv.slice(2)
const { CONTAINERS: root, PTYARD_BIN } = process.env
const names = readdirSync(root).filter((name) => !name.startsWith("."))
const fail = (message) => {
  console.error(message)
  process.exit(1)
}

appendFileSync(join(root, ".calls"), `${args.join(" ")}\n`)
if (existsSync(join(root, ".denied"))) fail("permission denied while trying to connect to the Docker daemon socket")

const describe = (name) => {
  const [, service, number] = /^(.*)-(\d+)$/.exec(name) ?? []
  const labels = Object.entries(service ? { project: "shop", service, "container-number": number } : {})
  const text = labels.map(([key, value]) => `com.docker.compose.${key}=${value}`).join()
  return JSON.stringify({ id: "0".repeat(64), names: name, labels: text })
}

if (args[0] === "ps") console.log(names.map(describe).join("\n"))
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
