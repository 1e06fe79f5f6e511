// The server's health check: it exits with 0 if the server answers.
import { readFileSync } from "node:fs"

const response = await fetch(readFileSync(".data/url", "utf8"))
process.exit(response.ok ? 0 : 1)
