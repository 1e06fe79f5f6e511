import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { expect, it } from "vitest"
import { hasProgram } from "../../support/system.ts"

const cwd = `${import.meta.dirname}/../../../examples`
const run = async (file) => (await promisify(execFile)(process.execPath, [file], { cwd })).stdout

it("repl-pool.js gives each fiber its own answer", async ({ skip }) => {
  if (!hasProgram("python3")) skip("python3 is not installed")
  expect(await run("repl-pool.js")).toBe("The slow call gave None.\n1 2 6 24 120 720 5040 40320\n")
})

it("stream-reply.js prints the reply once", async () => {
  expect(await run("stream-reply.js")).toBe(
    'You asked about "terminals", and I have given it some thought. That is all.\n',
  )
})

it("compose.js races, retries, times out and runs 20 sessions at once", async () => {
  const squares = Array.from({ length: 20 }, (_, index) => (index + 1) ** 2).join(" ")
  expect(await run("compose.js")).toBe(`race: near\nretry: try 3\ntimeout: gave up\nparallel: ${squares}\n`)
})

it("npm-init.test.js passes", async () => {
  const vitest = `${cwd}/node_modules/.bin/vitest`
  const { stdout } = await promisify(execFile)(vitest, ["run", "--no-color", "npm-init"], { cwd })
  expect(stdout).toMatch(/Tests +2 passed \(2\)/)
})
