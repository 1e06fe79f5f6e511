// Takes jobs from the server, and crashes on every twelfth. JOB_MS is how long a job takes.
import { readFileSync } from "node:fs"
import { setTimeout } from "node:timers/promises"

let stopping = false
process.on("SIGINT", () => (stopping = true))

while (!stopping) {
  const response = await fetch(`${readFileSync(".data/url", "utf8")}/job`)
  const { id } = await response.json()
  await setTimeout(Number(process.env.JOB_MS ?? 1000))
  if (id % 12 === 0) {
    console.error(`\x1b[31mFATAL\x1b[0m job ${id} is malformed`)
    process.exit(1)
  }
  console.log(`\x1b[32m✓\x1b[0m job ${id}`)
}
console.log("finished the last job; bye")
