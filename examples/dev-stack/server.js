// Hands out jobs on a free loopback port, and writes its address to .data/url.
import { readFileSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"

const jobs = JSON.parse(readFileSync(".data/jobs.json", "utf8"))

const server = createServer((request, response) => {
  if (request.url !== "/job") return response.end("ok\n")
  const id = jobs.next++
  writeFileSync(".data/jobs.json", JSON.stringify(jobs))
  console.log(`\x1b[36mGET\x1b[0m /job \x1b[32m200\x1b[0m job ${id}`)
  response.end(JSON.stringify({ id }))
})

server.listen(0, "127.0.0.1", () => {
  const url = `http://127.0.0.1:${server.address().port}`
  writeFileSync(".data/url", url)
  console.log(`listening on \x1b[1m${url}\x1b[0m`)
})
