import { describe, expect, it } from "vitest"
import { load } from "../../test/stack-files.ts"

const lines = (count, line) => Array.from({ length: count }, (_, n) => `${line(n + 1, n)}\n`).join("")

const stacks = {
  "ptyard.yaml": "processes: { a: x }",
  "mprocs.yaml": "procs: { a: x }",
  "process-compose.yaml": "processes: { a: { command: x } }",
}

describe.each(Object.entries(stacks))("the aliases of %s", (name, stack) => {
  const errorOf = (first, count, next) =>
    load({ [name]: `x-0: &a0 ${first}\n${lines(count, (n, last) => `x-${n}: &a${n} ${next(`*a${last}`)}`)}${stack}` })
      .error
  const tooManyProcesses = "with its aliases written out, the file has more than the limit of 1,000,000 values"

  it("are refused on the line where they double past the limit", () => {
    expect(errorOf("[]", 39, (last) => `[${last}, ${last}]`)).toBe(`${name}:19: ${tooManyProcesses}`)
    expect(errorOf("{}", 39, (last) => `{ <<: [${last}, ${last}] }`)).toBe(`${name}:18: ${tooManyProcesses}`)
  })

  it("count for the length of their text", () => {
    expect(errorOf("x".repeat(100_000), 39, (last) => `[${last}, ${last}]`)).toBe(
      `${name}:7: with its aliases written out, the file is larger than the limit of 8 MiB`,
    )
  })

  it("count for their depth", () => {
    expect(errorOf("[]", 3, (last) => `${"[".repeat(60)}${last}${"]".repeat(60)}`)).toBe(
      `${name}:3: lists and mappings are nested deeper than the limit of 100 levels`,
    )
  })
})

it("reads 30,000 aliases without searching the file for each", () => {
  const text = `x-a: &a []\nx-b: [${"*a,".repeat(30_000)}]\n${stacks["mprocs.yaml"]}`
  expect(load({ "mprocs.yaml": text }).warnings).toEqual([])
})

it.each([200, 600, 20_000])("refuses lists that are nested %i deep", (depth) => {
  const { error } = load({ "mprocs.yaml": `procs: ${"[".repeat(depth)}${"]".repeat(depth)}` })
  expect(error).toMatch(/^mprocs.yaml:1: .*lists and mappings are nested/)
})

describe("variables", () => {
  const tooLong = "with its variables filled in, this value is larger than the limit of 128 KiB"
  const tooMuch = "with their variables filled in, the values up to here are larger than the limit of 8 MiB"
  const big = `BIG=${"x".repeat(100_000)}\n`

  it.each(["ptyard.yaml", "process-compose.yaml"])("are refused where they double in the .env of %s", (name) => {
    const dotenv = `A0=xx\n${lines(30, (n, last) => `A${n}=\${A${last}}\${A${last}}`)}`
    expect(load({ [name]: stacks[name], ".env": dotenv }).error).toBe(`.env:18: A17: ${tooLong}`)
  })

  it("are refused where they double in env", () => {
    const env = lines(30, (n, last) => `      A${n}: \${A${last}}\${A${last}}`)
    const { error } = load({ "ptyard.yaml": `processes:\n  a:\n    command: x\n    env:\n${env}` }, { A0: "xx" })
    expect(error).toBe(`ptyard.yaml:21: processes.a.env.A17: ${tooLong}`)
  })

  it("are measured before they are put together", () => {
    const dotenv = `${big}A=${"${BIG}".repeat(50_000)}`
    expect(load({ "ptyard.yaml": stacks["ptyard.yaml"], ".env": dotenv }).error).toBe(`.env:2: A: ${tooLong}`)
  })

  it("are refused where many that fit are too much together", () => {
    const dotenv = big + lines(9000, (n) => `A${n}=-\${BIG}`)
    expect(load({ "ptyard.yaml": stacks["ptyard.yaml"], ".env": dotenv }).error).toBe(`.env:85: A84: ${tooMuch}`)
  })

  it.each([
    ["${BIG}${BIG}", ":4"],
    ["${BIG//x/${BIG}}", ":4"],
    ["{{.V}}".repeat(50_000), ":4: processes.a.command"],
  ])("are refused where they grow in process-compose.yaml (%#)", (command, place) => {
    const text = `vars: { V: "\${BIG}" }\nprocesses:\n  a:\n    command: "${command}"`
    expect(load({ "process-compose.yaml": text, ".env": big }).error).toBe(`process-compose.yaml${place}: ${tooLong}`)
  })

  it("count once for each process that gets them", () => {
    expect(load({ Procfile: lines(500, (n) => `p${n}: x`), ".env": big }).error).toBe(
      "Procfile:84: p84: the commands and variables of the processes up to here are larger than the limit of 8 MiB",
    )
  })
})
