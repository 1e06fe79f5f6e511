// Prepares the data that the server needs, and exits.
import { existsSync, mkdirSync, writeFileSync } from "node:fs"

mkdirSync(".data", { recursive: true })
if (existsSync(".data/jobs.json")) {
  console.log("the schema is up to date")
} else {
  writeFileSync(".data/jobs.json", JSON.stringify({ next: 1 }))
  console.log("\x1b[32m✓\x1b[0m created the job queue")
}
