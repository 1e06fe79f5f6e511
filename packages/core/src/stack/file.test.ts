import { StackFile } from "@ptyard/core/stack"
import { Effect } from "effect"
import { basename, join } from "node:path"
import { describe, expect, it } from "vitest"
import { tempFolder } from "../../../../test/support/system.ts"
import { load } from "../../test/stack-files.ts"
import { jsonSchema } from "./ptyard-schema.ts"

const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`

describe("ptyard.yaml", () => {
  const full = `name: shop
processes:
  db: redis-server --port 6390 "$X" # a comment
  migrate:
    command: [node, migrate.js, 1.0]
    dependsOn: [db]
  api:
    command: |
      npm run dev
    cwd: api
    env: { PORT: 3000, V: 1.10, ON: True, ZIP: 007, HEX: 0x1F, BIG: 12345678901234567890, EMPTY: }
    size: 120x40
    dependsOn: { db: ready, migrate: completed }
    ready: { port: 3000, timeout: 60s }
    health: { http: "http://localhost:3000/up", interval: 10s, failures: 3 }
    restart: { policy: on-failure, max: 5, within: 1m, backoff: 200ms, maxBackoff: 30s }
    stop: { signal: SIGINT, grace: 10s }
    watch: [src]
    autostart: true
`
  const dotenv = "# shared\nexport A='x y'\nPORT=1\n"

  it.each([(text) => text, windows])("reads every key, and values as written (%#)", (saved) => {
    const { stack, folder, of, warnings } = load({ "ptyard.yaml": saved(full), ".env": saved(dotenv), "api/src/x": "" })
    expect([stack.name, stack.folder, warnings]).toEqual(["shop", folder, []])
    expect(of.db).toMatchObject({ command: "/bin/sh", args: ["-c", 'redis-server --port 6390 "$X"'], cwd: folder })
    expect(of.migrate).toMatchObject({ command: "node", args: ["migrate.js", "1.0"], dependsOn: { db: "ready" } })
    expect(of.api).toEqual({
      name: "api",
      command: "/bin/sh",
      args: ["-c", "npm run dev\n"],
      cwd: join(folder, "api"),
      env: {
        A: "x y",
        PORT: "3000",
        V: "1.10",
        ON: "True",
        ZIP: "007",
        HEX: "0x1F",
        BIG: "12345678901234567890",
        EMPTY: "",
      },
      size: { cols: 120, rows: 40 },
      dependsOn: { db: "ready", migrate: "completed" },
      ready: { port: 3000, timeout: 60_000 },
      health: { http: "http://localhost:3000/up", interval: 10_000, failures: 3 },
      restart: { policy: "on-failure", max: 5, within: 60_000, backoff: 200, maxBackoff: 30_000 },
      stop: { signal: "SIGINT", grace: 10_000 },
      watch: ["src"],
      autostart: true,
    })
  })

  it("lets each of 500 processes merge an anchor", () => {
    const entries = Array.from({ length: 500 }, (_, n) => `  p${n}: { <<: *base, command: true }\n`).join("")
    const { stack, of, folder } = load({
      "ptyard.yaml": `x-base: &base { restart: always, env: { V: 1.10 } }\nprocesses:\n${entries}`,
    })
    expect(stack.name).toBe(basename(folder))
    expect(of.p499).toMatchObject({ args: ["-c", "true"], restart: "always", env: { V: "1.10" } })
  })

  const a = "processes:\n  a:\n    command: x\n"
  it.each([
    [`${a}    restrat: always`, ':4: processes.a: unknown key "restrat"; did you mean "restart"?'],
    [`x-d: &d\n  restrat: always\n${a}    <<: *d`, ':2: processes.a: unknown key "restrat"'],
    [`${a}    ready: { prot: 1 }`, ':4: processes.a.ready: unknown key "prot"; did you mean "port"?'],
    [
      `${a}    dependsOn:\n      - bd\n  db: x`,
      ':5: processes.a.dependsOn.bd: there is no process "bd"; did you mean "db"?',
    ],
    [
      `${a}    dependsOn: [b]\n  b: { command: x, dependsOn: [c] }\n  c: { command: x, dependsOn: [b] }`,
      ":5: processes.b.dependsOn.c: the dependencies form a cycle: b -> c -> b",
    ],
    [
      `${a}    restart: always\n  b: { command: x, dependsOn: { a: completed } }`,
      ":5: processes.b.dependsOn.a: a can never complete",
    ],
    [`${a}  a: y`, ':4: duplicate name "a"; it is already on line 2'],
    [`${a}    cwd: nowhere`, ":4: processes.a.cwd: the folder nowhere does not exist"],
    [`envFile: prod.env\n${a}`, ":1: the env file prod.env does not exist"],
    [
      `${a}    restart: sometimes`,
      ':4: processes.a.restart: expected never, on-failure or always, but found "sometimes"',
    ],
    [
      `${a}    stop: { grace: 10 }`,
      ":4: processes.a.stop.grace: expected a duration with a unit (ms, s, m or h), such as 2s, but found 10",
    ],
    [`${a}    stop: { signal: SIGNOPE }`, ':4: processes.a.stop.signal: unknown signal "SIGNOPE"'],
    [`${a}    stop: { keys: [Entr] }`, ':4: processes.a.stop.keys: unknown key "Entr"; did you mean "Enter"?'],
    [
      `${a}    ready: { port: $P }`,
      ':4: processes.a.ready.port: expected a port from 1 to 65535, or ${NAME}, but found "$P"',
    ],
    [
      `${a}    health: { port: "\${P}" }`,
      ':4: processes.a.health.port: a port is a number from 1 to 65535, and ${P} is ""',
    ],
    [`${a}    ready: { port: \${P} }`, ":4: invalid YAML: between { } or [ ], quote text that has ${NAME} in it"],
    [`${a}    ready: { port: 70000 }`, ":4: processes.a.ready.port: a port is a number from 1 to 65535"],
    [
      `${a}    ready: { port: 1, log: x }`,
      ":4: processes.a.ready: needs exactly one of log, port, http, exec, and has log and port",
    ],
    [`${a}    ready: { log: "(" }`, ":4: processes.a.ready.log: /(/ is not a regular expression"],
    [`${a}    ready: { log: "" }`, ":4: processes.a.ready.log: the pattern is empty"],
    [`${a}    ready: { log: '\\p{L}\\-' }`, ":4: processes.a.ready.log: /\\p{L}\\-/ is not a regular expression"],
    ['processes:\n  "a{b}": { command: x, port: auto }', ":2: processes.a{b}.port: auto needs a process whose name"],
    [`${a}    ready: { exec: "" }`, ":4: processes.a.ready.exec: is empty"],
    [`${a}    health: { exec: [" "] }`, ":4: processes.a.health.exec: is empty"],
    [`${a}    on: { failed: "" }`, ":4: processes.a.on.failed: is empty"],
    [`${a}    schedule: { every: 9000h }`, ":4: processes.a.schedule: the time between runs is from 100ms to a year"],
    [`${a}    schedule: constructor`, ':4: processes.a.schedule: "constructor" is not a schedule'],
    [`${a}    schedule: { cron: "@daily", timezone: Mars }`, ':4: processes.a.schedule: "Mars" is not a time zone'],
    [`${a}    ready: { http: "localhost:80" }`, ':4: processes.a.ready.http: "localhost:80" is not a URL'],
    [`${a}    size: 5000x1`, ":4: processes.a.size.cols: a size needs 2 to 1000 columns"],
    [`${a}    env: [A=1]`, ":4: processes.a.env: expected a mapping, but found a list"],
    ["processes:\n  a:\n    cwd: .", ":2: processes.a.command: is missing"],
    ["processes:\n  a:", ":2: processes.a: expected text, a list or a mapping, but found nothing"],
    ["processes:\n  a: ''", ":2: processes.a.command: is empty"],
    ["processes:\n  a: echo a: b", ':2: invalid YAML: check the indentation here, and quote text that has ": " in it'],
    ["processes:\n\ta: x", ":2: invalid YAML: indent with spaces"],
    ["processes:\n  a: ! grep x", ":2: invalid YAML: quote text that starts with !"],
    ["processes:\n  a: *.sh", ":2: the alias *.sh has no anchor"],
    ["processes: &p\n  a: *p", ":2: the alias *p is inside its own anchor"],
    ['processes:\n  "\\e[2J": x', ":2: processes.\ufffd[2J: a name needs"],
    ["processes: {}", ": there are no processes to run"],
    ["", ": the file is empty"],
    ["name: x", ": processes: is missing"],
    [`name:\u00a0x\n${a}`, ":1: invalid YAML: this line has a no-break space"],
    [`\`\`\`yaml\n${a}\`\`\``, ":1: invalid YAML: remove the Markdown fence"],
    [
      `processes:\n${Array.from({ length: 501 }, (_, n) => `  p${n}: x\n`).join("")}`,
      ": a stack has at most 500 processes, and this has 501",
    ],
    [`${a}#${"x".repeat(600_000)}`, ": it is larger than the limit of 512 KiB"],
    [Buffer.from(`\ufeff${a}`, "utf16le"), ": it is not UTF-8 text"],
  ])("names the line and the cause (%#)", (text, message) => {
    expect(load({ "ptyard.yaml": text }).error).toContain(`ptyard.yaml${message}`)
  })

  it("warns of a line of .env that sets nothing, but not of a value's later lines", () => {
    const { warnings, of } = load({ "ptyard.yaml": a, ".env": 'KEY="one\ntwo"\nOOPS 1\n' })
    expect(of.a.env).toEqual({ KEY: "one\ntwo" })
    expect(warnings).toEqual([".env:3: this line is not NAME=value, and is ignored"])
  })

  it("fills in ${NAME} in env files, env and probes, from what came before and then from the caller", () => {
    const files = {
      "ptyard.yaml": `envFile: [.env, local.env]
processes:
  a:
    command: echo \${PORT}
    env: { PATH: "bin:\${PATH}", BASE: "\${URL}/v1", ECHO: "\${BASE}", KEPT: "$\${PORT} $PORT pa$$" }
    ready: { port: "\${PORT}" }
    health: { http: "\${BASE}/up" }`,
      ".env": "HOST=localhost\nPORT=${PORT:-3000}\nQUOTED='${HOST}'\nGONE=a${constructor}\nOPTIONAL=${NONE:-}",
      "local.env": 'URL="http://${HOST}:${PORT}"',
    }
    const { of, warnings } = load(files, { PATH: "/bin", HOST: "elsewhere" })
    expect(of.a).toMatchObject({
      args: ["-c", "echo ${PORT}"],
      env: {
        PATH: "bin:/bin",
        ECHO: "http://localhost:3000/v1",
        KEPT: "${PORT} $PORT pa$$",
        QUOTED: "${HOST}",
        GONE: "a",
      },
      ready: { port: 3000 },
      health: { http: "http://localhost:3000/v1/up" },
    })
    expect(warnings).toEqual([".env:4: constructor is not set, so ${constructor} is empty"])
    expect(load(files, { PORT: "4000" }).of.a.ready).toEqual({ port: 4000 })
  })

  it("describes durations and sizes to editors", () => {
    const { size, stop } = jsonSchema().properties.processes.additionalProperties.anyOf.at(-1).properties
    expect(size).toMatchObject({ description: expect.stringContaining("120x40"), pattern: expect.any(String) })
    expect(stop.properties.grace.description).toContain("SIGKILL")
  })

  it("ships a JSON Schema that is current (run vitest with -u to renew it)", () =>
    expect(`${JSON.stringify(jsonSchema(), null, 2)}\n`).toMatchFileSnapshot("../../ptyard.schema.json"))
})

describe("Procfile", () => {
  it.each([(text) => text, windows])("numbers the ports, and leaves commands alone (%#)", (saved) => {
    const { of } = load({ Procfile: saved("# all\nweb-1: echo a:b # c\n\nworker:./w $PORT\n"), ".env": saved("A=1\n") })
    expect(of["web-1"]).toMatchObject({ args: ["-c", "echo a:b # c"], env: { A: "1", PORT: "5000", PS: "web-1.1" } })
    expect(of.worker).toMatchObject({ args: ["-c", "./w $PORT"], env: { PORT: "5100" } })
  })

  it("counts from the PORT of .env, or else of the caller", () => {
    const Procfile = "a: x\nb: x"
    expect(load({ Procfile }, { PORT: "4000" }).of.b.env.PORT).toBe("4100")
    expect(load({ Procfile, ".env": "PORT=3000" }, { PORT: "4000" }).of.b.env.PORT).toBe("3100")
  })

  it.each([
    ["pass #1 word", "pass #1 word"],
    [" a ", " a "],
    ["${A} $A", "${A} $A"],
    ['"a" # b', '"a" # b'],
    [String.raw`'a\n"b'`, String.raw`a\n"b`],
    [String.raw`"a\n\"b\" \$c\\"`, 'a\n"b" $c\\'],
    ['"', '"'],
  ])("reads V=%s in .env as foreman does", (written, value) => {
    const { of, warnings } = load({ Procfile: "a: x", ".env": windows(`# a\nA=1\nV=${written}\n`) })
    expect([of.a.env.V, warnings]).toEqual([value, []])
  })

  it("warns of the lines of .env that foreman skips", () => {
    const { stack, warnings } = load({ Procfile: "a: x", ".env": "export A=1\nB = 2\nC=3" })
    expect(stack.env).toEqual({ C: "3" })
    expect(warnings).toEqual([1, 2].map((line) => expect.stringContaining(`.env:${line}: this line is not NAME=value`)))
  })

  it("runs release only when it is named", () => {
    const { of, warnings } = load({ Procfile: "release: migrate\nweb: x" })
    expect([of.release.autostart, of.web.autostart]).toEqual([false, undefined])
    expect(warnings).toEqual([expect.stringMatching(/^Procfile:1: .*`ptyard up release`/)])
  })

  it("says which file it took, unless the file was named", () => {
    const files = { Procfile: "a: x", "Procfile.dev": "b: x" }
    expect(load(files, {}, []).warnings).toEqual([
      "Procfile: this file is used, not Procfile.dev; choose another with -f",
    ])
    expect(load(files).warnings).toEqual([])
    const beside = (scripts) => load({ Procfile: "a: x", "package.json": JSON.stringify({ scripts }) }, {}, []).warnings
    expect([beside({ dev: "x" }), beside({})]).toEqual([[expect.stringContaining("not package.json")], []])
  })

  it.each([
    ["", "Procfile: there are no processes to run"],
    ["a: x\nb x", 'Procfile:2: expected "name: command"'],
    ["a: x\na: y", 'Procfile:2: duplicate name "a"'],
    ["a:", "Procfile:1: a has no command"],
  ])("refuses %j", (Procfile, message) => expect(load({ Procfile }).error).toContain(message))
})

describe("mprocs.yaml", () => {
  it("keeps its meanings, and names the keys that it ignores", () => {
    const text = `scrollback: 10
procs:
  off:
  short: echo $A
  list: [vim, a b]
  full:
    shell: { $select: os, windows: dir, $else: ls }
    cwd: <CONFIG_DIR>/sub
    env: { A: "1", B: null }
    add_path: /opt/bin
    autostart: false
    autorestart: true
    stop: { send-keys: [<C-c>, <Enter>] }
    deps: [short]
    log: true
  hard: { cmd: [x], stop: hard-kill }
`
    const { of, warnings, folder } = load({ "mprocs.yaml": text, "sub/x": "" }, { PATH: "/bin" })
    expect(Object.keys(of)).toEqual(["short", "list", "full", "hard"])
    expect([of.short.args, of.list.args, of.hard.stop]).toEqual([["-c", "echo $A"], ["a b"], { signal: "SIGKILL" }])
    expect(of.full).toMatchObject({
      args: ["-c", "ls"],
      cwd: join(folder, "sub"),
      env: { A: "1", PATH: "/bin:/opt/bin" },
      unsetEnv: ["B"],
      autostart: false,
      restart: { policy: "on-failure", max: Infinity, minUptime: 1000 },
      stop: { keys: ["C-c", "Enter"] },
      dependsOn: { short: "started" },
    })
    expect(warnings).toEqual([
      'mprocs.yaml:1: the key "scrollback" is not supported, and is ignored',
      'mprocs.yaml:15: procs.full: the key "log" is not supported, and is ignored',
    ])
  })

  it("adds add_path to the process's own PATH, if it has one", () => {
    const text = "procs: { a: { shell: x, env: { PATH: /own }, add_path: [/more] } }"
    expect(load({ "mprocs.yaml": text }, { PATH: "/bin" }).of.a.env.PATH).toBe("/own:/more")
  })

  it("refuses a process with no command", () => {
    expect(load({ "mprocs.yaml": "procs:\n  a: { cwd: . }" }).error).toBe(
      "mprocs.yaml:2: procs.a: needs either shell or cmd",
    )
  })
})

describe.each([
  ["ptyard.yaml", "processes: { a: x }", "1 $A"],
  ["process-compose.yaml", "processes: { a: { command: x } }", "1 1"],
])("the .env of a %s", (name, text, references) => {
  it.each([
    ["pa#ss", "pa#ss"],
    ["#fff", "#fff"],
    ["one # two", "one"],
    ['"a # b"# c', "a # b"],
    [String.raw`"{\"a\": \"C:\\new\"}\n"`, '{"a": "C:\\new"}\n'],
    [String.raw`'\\host\"$A'`, String.raw`\\host\"$A`],
    [String.raw`\\host\new`, String.raw`\\host\new`],
    ["${A} $A", references],
  ])("reads V=%s as %j", (written, value) => {
    const { of, warnings } = load({ [name]: text, ".env": `## a#b\nA=1\nV=${written}\n` })
    expect([of.a.env.V, warnings]).toEqual([value, []])
  })
})

it("finds our own file first, and none in an empty folder", () => {
  const { folder } = load({ Procfile: "a: x", "mprocs.yaml": "", "ptyard.yaml": "" })
  expect(Effect.runSync(StackFile.find(folder))).toBe(join(folder, "ptyard.yaml"))
  expect(Effect.runSync(StackFile.find(tempFolder()))).toBeUndefined()
  expect(Effect.runSync(Effect.flip(StackFile.load(tempFolder()))).message).toMatch(/no stack file; looked for ptyard/)
})
