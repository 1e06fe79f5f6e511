import { spawnSync } from "node:child_process"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { load } from "../../test/stack-files.ts"

const main = "process-compose.yaml"

/** Loads a file with one process, `a`, which has these lines after its command on line 3. */
const loadOne = (lines, env = {}, top = "") =>
  load({ [main]: `processes:\n  a:\n    command: x\n${lines.map((line) => `    ${line}\n`).join("")}${top}` }, env)

describe("process-compose.yaml", () => {
  const text = `version: "0.5"
vars: { WHO: world }
environment: [G=a=b, "P=\${HOME}/bin"]
processes:
  db:
    command: echo \${V} \${NONE:-7} $$PPID $OWN {{.WHO}} {{.PC_REPLICA_NUM}}
    replicas: 2
    colour: red
    environment:
    availability: { restart: on_failure, max_restarts: 2, backoff_seconds: "\${V}" }
    readiness_probe:
      http_get: { port: "404{{.PC_REPLICA_NUM}}", path: /up }
      period_seconds: 2
    shutdown: { signal: 2, parent_only: yes }
  log: { entrypoint: [tail, -f], ready_log_line: "up (1.0)", disabled: no }
  off: { command: x, disabled: true }
  tests:
    command: x
    availability: { exit_on_end: true }
    depends_on:
      db: { condition: process_healthy }
      log: { condition: process_completed }
      off:
`
  it("lays .env under the caller's variables, then the file's, the env_file in working_dir, and the process's", () => {
    const files = {
      "process-compose.yaml": `environment: [C=top, D=top, E=top]
processes:
  a: { command: "echo \${B}", working_dir: api, env_file: own.env, environment: [E=process] }`,
      ".env": "A=dotenv\nB=dotenv\nC=dotenv",
      "api/own.env": "D=own\nE=own",
    }
    const caller = { B: "caller", C: "caller" }
    const { env, args } = load(files, caller).of.a
    expect({ ...caller, ...env }).toMatchObject({ A: "dotenv", B: "caller", C: "top", D: "own", E: "process" })
    expect(args).toEqual(["-c", "echo dotenv"])
  })

  it("keeps its meanings, and names the keys that it ignores", () => {
    const { of, warnings } = load({ "process-compose.yaml": text, ".env": "V=3" }, { HOME: "/h" })
    expect(of["db-1"]).toMatchObject({
      command: "bash",
      args: ["-c", "echo 3 7 $PPID $OWN world 1"],
      env: { G: "a=b", P: "/h/bin", V: "3", PC_PROC_NAME: "db", PC_REPLICA_NUM: "1" },
      replicaOf: "db",
      restart: { policy: "on-failure", max: 2, within: Infinity, backoff: 3000, maxBackoff: 3000 },
      ready: { http: "http://127.0.0.1:4041/up", status: 200, timeout: 6000 },
      health: { http: "http://127.0.0.1:4041/up", interval: 2000, failures: 3 },
      stop: { signal: "SIGINT", grace: 10_000 },
    })
    expect(of.log).toMatchObject({ command: "tail", ready: { log: "up \\(1\\.0\\)" }, autostart: true })
    expect(of.tests.endsStack).toBe("always")
    expect(of.tests.dependsOn).toEqual({ "db-0": "ready", "db-1": "ready", log: "ended" })
    expect(warnings.toSorted()).toEqual([
      "process-compose.yaml:14: processes.db.shutdown.parent_only: is ignored; children get the signal too",
      "process-compose.yaml:20: processes.tests.depends_on: off is disabled, so it is not waited for",
      'process-compose.yaml:8: processes.db: the key "colour" is not supported, and is ignored',
    ])
  })

  it("is known by its keys under another name", () => {
    expect(load({ "dev.yml": text }, { V: "1" }).of["db-0"].command).toBe("bash")
  })

  it("refuses a billion replicas without making them", () => {
    const { error } = load({ "process-compose.yaml": "processes: { a: { command: x, replicas: 1000000000 } }" })
    expect(error).toContain("at most 500 processes")
  })
})

describe("variables", () => {
  const env = { F: "src/app.test.ts", W: "Word", EMPTY: "" }
  const valueOf = (text) => loadOne(["environment:", `  - V=${text}`], env)

  it.each([
    ["pa$word", "pa$word"],
    ["$$W $${W} $$${W}", "$W ${W} $Word"],
    ["${NONE}|${constructor}|${EMPTY:-a}|${NONE=b}|${W:=c}|${W:?d}", "||a|b|Word|Word"],
    ["${NONE:-${EMPTY:-${W}}-x}", "Word-x"],
    ["${#W} ${W^^} ${W,,} ${W,} ${F^}", "4 WORD word word Src/app.test.ts"],
    ["${W:1} ${W:1:2}", "ord or"],
    [
      "${F#*.} ${F##*.} ${F%.*} ${F%%.*} ${F%.?s} ${F#x}",
      "test.ts ts src/app.test src/app src/app.test src/app.test.ts",
    ],
    [
      "${F/s/-} ${F//s/} ${W/#W/c} ${W/%d/k} ${W/#d/k} ${F/\\//:}",
      "-rc/app.test.ts rc/app.tet.t cord Work Word src:app.test.ts",
    ],
  ])("expands %s to %s", (text, value) => {
    const { of, warnings } = valueOf(text)
    expect([of.a.env.V, warnings]).toEqual([value, []])
  })

  it.each([
    ["$W/bin", "$W/bin", "$W is left as it is; write ${W} for its value, or $$W to keep it"],
    ["${W[0]}", "${W[0]}", "${W[0]} cannot be expanded, and is left as it is"],
    ["${W", "${W", "a ${ with no } cannot be expanded, and is left as it is"],
    ["${W:+x}", "Word", "as in process-compose, ${W:+…} is read as ${W:-…}; write $${ to leave it to the shell"],
  ])("warns that %s gives %s", (text, value, warning) => {
    const { of, warnings } = valueOf(text)
    expect([of.a.env.V, warnings]).toEqual([value, [`${main}:5: ${warning}`]])
  })

  it("accepts them unquoted between brackets, and never reads a value as YAML", () => {
    const lines = ["environment: [A=${HOME}, B=${NONE:-1,2}]", "readiness_probe: { http_get: { port: ${P:-80} } }"]
    const { of } = loadOne(lines, { HOME: "/a, b]: #c" })
    expect(of.a).toMatchObject({ env: { A: "/a, b]: #c", B: "1,2" }, ready: { http: "http://127.0.0.1:80/" } })
    expect(loadOne([...lines, "replicas: x"]).error).toContain(`${main}:6: processes.a.replicas: expected a whole`)
  })

  it("takes a setting that comes out empty as not given, and fills in names", () => {
    const text = "processes:\n  ${N}:\n    command: x\n    disabled: ${OFF}\n    replicas: ${COUNT}"
    expect(load({ [main]: text }, { N: "api" }).of.api.autostart).toBe(true)
  })

  it("leaves them all with disable_env_expansion", () => {
    expect(loadOne(["environment: [A=$$B]"], {}, "disable_env_expansion: yes").of.a.env.A).toBe("$$B")
  })
})

describe("templates", () => {
  it("are filled in in each field that process-compose renders", () => {
    const text = `vars: { BASE: 80, N: top }
environment: ["TOP={{.N}}"]
processes:
  a:
    vars: { N: own }
    replicas: 2
    entrypoint: [run, "{{.N}}"]
    description: "{{.N}}"
    working_dir: "{{.N}}"
    env_file: "{{.N}}.env"
    log_location: "{{.N}}-{PC_REPLICA_NUM}.log"
    ready_log_line: "{{.N}} is up"
    environment: ["PORT={{.BASE}}{{.PC_REPLICA_NUM}}"]
    shutdown: { command: "stop {{.N}}" }
    availability: { restart: always }
    liveness_probe: { exec: { command: "ping {{.N}}", working_dir: "{{.N}}" } }
  b:
    command: x
    readiness_probe: { http_get: { host: "{{.N}}", port: "{{.BASE}}", headers: { X: "{{.N}}" } } }`
    const { of, folder, warnings } = load({ [main]: text, "own/own.env": "E=1" })
    expect(of["a-1"]).toMatchObject({
      args: ["own"],
      title: "own",
      cwd: join(folder, "own"),
      env: { PORT: "801", E: "1", TOP: "{{.N}}" },
      logFile: "own-1.log",
      ready: { log: "own is up" },
      stop: { command: ["bash", "-c", "stop own"] },
      health: { exec: ["bash", "-c", "ping own"], cwd: join(folder, "own") },
    })
    expect([of.b.ready.http, of.b.ready.headers, warnings]).toEqual(["http://top:80/", { X: "top" }, []])
  })

  it.each([
    ['{{ .db.port }} {{"{{"}}.ID}} {{`a b`}}', "5432 {{.ID}} a b", []],
    ['{{or "" .NONE .N "x"}} {{or .NONE 7}}', "n 7", []],
    ["a  {{- .N -}}  b", "anb", []],
    ["{{.ID}}", "{{.ID}}", ["the template {{.ID}} has no text in vars, and is left as it is"]],
    ["{{if .N}}{{end}}", "{{if .N}}{{end}}", ["the template {{if .N}} is not supported, and is left as it is"]],
  ])("read %s as %s", (text, value, messages) => {
    const { of, warnings } = loadOne(["environment:", `  - V=${text}`], {}, "vars: { N: n, db: { port: 5432 } }")
    expect(of.a.env.V).toBe(value)
    expect(warnings).toEqual(messages.map((message) => `${main}:5: processes.a.environment.V: ${message}`))
  })

  it("are left in commands with is_template_disabled", () => {
    const { of, warnings } = loadOne(["is_template_disabled: true", "shutdown: { command: 'ps {{.ID}}' }"])
    expect([of.a.stop.command.at(-1), warnings]).toEqual(["ps {{.ID}}", []])
  })
})

describe("what runs", () => {
  it.each([
    [['is_disabled: "true"'], false],
    [["disabled: true", 'is_disabled: "false"'], true],
    [["mcp: { type: tool }"], false],
    [["is_foreground: true"], false],
  ])("with %j, autostart is %s", (lines, autostart) => expect(loadOne(lines).of.a.autostart).toBe(autostart))

  it("leaves out those of PC_DISABLED_PROCESSES", () => {
    const { of } = loadOne(["replicas: 2"], { PC_DISABLED_PROCESSES: "b,a-1" })
    expect([of["a-0"].autostart, of["a-1"].autostart]).toEqual([true, false])
  })

  it.each([
    ['{ cron: "0 2 * * *", timezone: UTC, interval: 1s }', { cron: "0 2 * * *", timezone: "UTC" }],
    ["{ interval: 1h30m, run_on_start: true, max_concurrent: 2 }", { every: 5_400_000, atStart: true }],
    ['{ cron: "CRON_TZ=Asia/Tokyo @daily" }', { cron: "0 0 * * *", timezone: "Asia/Tokyo" }],
    ['{ cron: "@every 1.5s" }', { every: 1500 }],
    ["{ run_on_start: true }", undefined],
  ])("reads the schedule %s", (text, schedule) =>
    expect(loadOne([`schedule: ${text}`]).of.a.schedule).toEqual(schedule),
  )

  it.each([
    ['is_disabled: "true"', "is disabled"],
    ["is_foreground: true", "runs only when it is named"],
    ["schedule: { interval: 1h }", "runs on a schedule"],
  ])("does not start or wait for a dependency with %s", (line, why) => {
    const { of, warnings } = loadOne([line], {}, "  b: { command: x, depends_on: { a: } }")
    expect(of.b.dependsOn).toEqual({})
    expect(warnings).toEqual([`${main}:5: processes.b.depends_on: a ${why}, so it is not waited for`])
  })

  it("lets a named replica have its own condition", () => {
    const b = "  b: { command: x, depends_on: { a-0: process_completed, a: process_started } }"
    expect(loadOne(["replicas: 2"], {}, b).of.b.dependsOn).toEqual({ "a-0": "ended", "a-1": "started" })
  })

  it("ends the stack with whatever would make it skip a process that has exit_on_skipped", () => {
    const { of } = load({
      [main]: `processes:
  db: { command: x }
  seed: { command: x, depends_on: { db: process_healthy } }
  lint: { command: x }
  tests:
    command: x
    availability: { exit_on_skipped: true }
    depends_on: { seed: process_completed_successfully, lint: process_completed }`,
    })
    expect(Object.values(of).map(({ endsStack }) => endsStack)).toEqual([
      "on-failure",
      "on-failure",
      undefined,
      undefined,
    ])
  })

  it.each([
    [3, 0],
    [4, 4],
    [0, 0],
  ])("with success_exit_codes, an exit with %i counts as %i", (code, counted) => {
    const text = `processes: { a: { entrypoint: [sh, -c, exit ${code}], success_exit_codes: [3, 130] } }`
    const { command, args } = load({ [main]: text }).of.a
    expect(spawnSync(command, args).status).toBe(counted)
  })

  it("watches the paths, and by default no build folder", () => {
    const paths = "[{ path: ., include: ['*.go'], exclude: [gen/**] }, { path: /tmp }]"
    const { of } = loadOne([`watch: { paths: ${paths}, disable_default_excludes: true }`])
    expect(of.a.watch).toEqual(["**/*.go", "!gen/**", "/tmp"])
    expect(loadOne(["watch: { paths: [{ path: . }] }"]).of.a.watch.join(" ")).toMatch(/^\. !\*\*\/\{.*dist/)
  })

  it("stops with the default for signal 0, and with the keys of send_keys", () => {
    expect(loadOne(["shutdown: { signal: 0 }"]).of.a.stop).toEqual({ grace: 10_000 })
    const { stop } = loadOne([String.raw`shutdown: { signal: 15, send_keys: '\e:Q \r\x03\\\0\x1c' }`]).of.a
    expect(stop).toEqual({ keys: ["Escape", ":", "Q", "Space", "Enter", "C-c", "\\", "C-@", "C-\\"], grace: 10_000 })
  })

  it("accepts a working_dir that an earlier process can make", () => {
    const { of, folder } = loadOne(
      ["working_dir: out", "depends_on: { b: process_completed }"],
      {},
      "  b: { command: x }",
    )
    expect(of.a.cwd).toBe(join(folder, "out"))
  })

  it.each([
    [["working_dir: out"], "", ":4: processes.a.working_dir: the folder out does not exist"],
    [["is_disabled: maybe"], "", ':4: processes.a.is_disabled: expected true or false, but found "maybe"'],
    [["schedule: { interval: 1d }"], "", ":4: processes.a.schedule.interval: expected a duration such as 30s or 1h30m"],
    [["schedule: { cron: '@every day' }"], "", ":4: processes.a.schedule.cron: expected a duration after @every"],
    [["shutdown: { signal: 99 }"], "", ":4: processes.a.shutdown.signal: expected a signal's number"],
    [["success_exit_codes: [256]"], "", ":4: processes.a.success_exit_codes.0: expected an exit code from 0 to 255"],
    [["is_elevated: true"], "", ":4: processes.a.is_elevated: is not supported"],
    [["watch: { cascade: true }"], "", ":4: processes.a.watch.cascade: is not supported"],
    [[], "env_cmds: { A: date }", ":4: env_cmds: is not supported"],
    [[], "  b: { disabled: true }", ":4: processes.b: needs a command or an entrypoint"],
    [
      ["disabld: true"],
      "is_strict: true",
      ':4: processes.a: is_strict is set, and the key "disabld" is unknown; did you',
    ],
    [["extends: bb"], "  b: { command: x }", ':4: processes.a.extends: there is no process "bb"'],
    [
      ["extends: b"],
      "  b: { extends: a }",
      ":4: processes.a.extends: the processes extend each other in a cycle: a -> b -> a",
    ],
  ])("refuses %j %j", (lines, top, message) => expect(loadOne(lines, {}, top).error).toContain(`${main}${message}`))
})

describe("logs", () => {
  it("go to a process's own file, one for each replica, or else to the shared one", () => {
    const { of, warnings } = load({
      [main]: `is_strict: true
log_level: debug
log_length: 3000
log_location: all.log
log_configuration: { disable_json: true, rotation: { max_size_mb: 2, max_backups: 3 } }
processes:
  a: { command: x, namespace: [web, api], x-note: 1 }
  b: { command: x, replicas: 2, log_location: /var/b.log }
  c: { command: x, log_location: /dev/null }`,
    })
    expect(warnings).toEqual([])
    expect(Object.values(of).map(({ logFile, logLimit }) => [logFile, logLimit])).toEqual([
      ["all.log", 2 * 1024 * 1024],
      ["/var/b.log.0", undefined],
      ["/var/b.log.1", undefined],
      [undefined, undefined],
    ])
  })
})

describe("several files", () => {
  const override = "process-compose.override.yaml"
  const base = `environment: [G=1, H=1]
processes:
  db: { command: db, disabled: true }
  api:
    entrypoint: [node, api.js]
    environment: [A=1, B=1]
    availability: { restart: always, max_restarts: 2 }
    readiness_probe: { http_get: { port: 80, path: /up } }
    depends_on: { db: process_healthy }`

  it("are merged by key, with lists joined", () => {
    const over = `environment: [H=2]
processes:
  db: { is_disabled: "false" }
  api:
    entrypoint: [--debug]
    environment: [B=, C=x=y]
    availability: { backoff_seconds: 5 }
    readiness_probe: { http_get: { port: 81 } }
    depends_on: { vars: process_completed }
  vars: { command: one, description: kept }`
    const files = { [main]: base, "b.yaml": over, "sub/c.yaml": "processes: { vars: { command: two } }" }
    const { of, warnings, folder } = load(files, {}, Object.keys(files))
    expect(of.api).toMatchObject({
      args: ["api.js", "--debug"],
      env: { G: "1", H: "2", A: "1", B: "", C: "x=y" },
      restart: { policy: "always", max: 2, backoff: 5000 },
      ready: { http: "http://127.0.0.1:81/up" },
      dependsOn: { db: "ready", vars: "ended" },
    })
    expect(of.vars).toMatchObject({ args: ["-c", "two"], title: "kept", cwd: folder })
    expect([of.db.autostart, warnings]).toEqual([true, []])
  })

  it("keep an earlier value over a later false, and say so", () => {
    const { of, warnings } = load({ [main]: base, [override]: "processes:\n  db: { disabled: false }" }, {}, [])
    expect(of.db.autostart).toBe(false)
    expect(warnings[0]).toBe(
      `${override}:2: processes.db.disabled: as in process-compose, false, 0 and no do not undo an earlier value; write is_disabled: "false"`,
    )
  })

  it("are looked for as .yml before .yaml", () => {
    const files = {
      [main]: "processes: { a: { command: x } }",
      "process-compose.yml": "processes: { b: { command: x } }",
    }
    expect(Object.keys(load(files, {}, []).of)).toEqual(["b"])
  })

  it("are those of PC_CONFIG_FILES, unless one is named or the folder has a ptyard.yaml", () => {
    const [one, two, other] = ["one", "two", "other"].map((word) => `processes: { a: { command: ${word} } }`)
    const files = { [main]: other, [override]: other, "ops/1.yaml": one, "2.yaml": two }
    const env = { PC_CONFIG_FILES: "ops/1.yaml,2.yaml" }
    const { of, folder } = load(files, env, [])
    expect(of.a).toMatchObject({ command: "bash", args: ["-c", "two"], cwd: folder })
    const inFile = { ...files, ".pc_env": "PC_CONFIG_FILES=ops/1.yaml" }
    const taken = [
      load(inFile, {}, []),
      load(inFile, env, []),
      load(files, env),
      load({ ...files, "ptyard.yaml": other }, env, []),
    ]
    expect(taken.map((each) => each.of.a.args[1])).toEqual(["one", "two", "other", "other"])
    expect(load(files, { PC_CONFIG_FILES: "none.yaml" }, []).error).toBe("none.yaml: there is no such file")
  })

  it("get the variables of .pc_env, which yield to the caller's", () => {
    const files = {
      [main]: "processes: { a: { command: 'x ${A} ${B}' }, b: { command: x } }",
      ".pc_env": "A=1\nB=2\nPC_DISABLED_PROCESSES=b\nPC_DISABLE_DOTENV=1",
      ".env": "C=3",
    }
    const { a, b } = load(files, { B: "mine" }).of
    expect([a.args[1], a.env.A, a.env.B, a.env.C, b.autostart]).toEqual(["x 1 mine", "1", undefined, undefined, false])
  })

  it("include the override file only when none is named", () => {
    const files = { [main]: "processes: { a: { command: one } }", [override]: "processes: { a: { command: two } }" }
    expect([load(files, {}, []).of.a.args[1], load(files).of.a.args[1]]).toEqual(["two", "one"])
    for (const blank of ["", "# nothing yet", "processes:"]) {
      expect(load({ ...files, [override]: blank }, {}, []).of.a.args[1]).toBe("one")
    }
  })

  it("run the processes of an extended file in that file's folder", () => {
    const { of, folder } = load({
      "dev.yaml": "extends: lib/mid.yaml\nprocesses: { a: { command: mine }, c: { command: x } }",
      "lib/mid.yaml": "extends: deep/base.yaml\nprocesses: { a: { command: x } }",
      "lib/deep/base.yaml": "processes: { b: { command: x, working_dir: ../.. }, d: { command: x } }",
    })
    expect([of.a.args[1], of.a.cwd, of.b.cwd, of.c.cwd]).toEqual(["mine", join(folder, "lib"), folder, folder])
    expect(of.d.cwd).toBe(join(folder, "lib/deep"))
  })

  it("let a process extend another, which need not have a command", () => {
    const { of } = load({
      [main]: `processes:
  c: { extends: b, environment: [B=c] }
  b: { extends: a, command: x, environment: [B=b] }
  a: { environment: [A=a], availability: { restart: always } }`,
    })
    expect(Object.keys(of)).toEqual(["c", "b"])
    expect(of.c).toMatchObject({ args: ["-c", "x"], env: { A: "a", B: "c" }, restart: { policy: "always" } })
    expect(of.b.env.B).toBe("b")
  })

  const a = "processes:\n  a:\n    command: x\n"
  it.each([
    [a, "\nprocesses: [", "b.yaml:2: invalid YAML"],
    [a, "processes:\n  a: { replicas: two }", "b.yaml:2: processes.a.replicas: expected a whole number"],
    [a, "processes:\n  a: { env_file: no.env }", "b.yaml:2: the env file no.env does not exist"],
    [a, "processes:\n  aa: { replicas: 2 }", "b.yaml:2: processes.aa: needs a command"],
    [a, "processes:\n  a: { depends_on: { z: } }", 'b.yaml:2: processes.a.depends_on.z: there is no process "z"'],
    [
      `${a}    depends_on: { z: }`,
      `${a}    depends_on: {}`,
      `${main}:4: processes.a.depends_on.z: there is no process`,
    ],
    [`${a}    working_dir: no`, "processes: { b: { extends: a } }", `${main}:4: processes.b.working_dir: the folder`],
    [`${a}    oops: 1`, "is_strict: true", `${main}:4: processes.a: is_strict is set`],
    [a, "\nextends: gone.yaml", "b.yaml:2: extends: gone.yaml does not exist"],
    [a, `extends: ${main}`, `b.yaml:1: extends: ${main} is already one of this stack's files`],
  ])("name the file and the line that are at fault (%#)", (first, second, message) => {
    expect(load({ [main]: first, "b.yaml": second }, {}, [main, "b.yaml"]).error).toContain(message)
  })

  it("refuse files that extend each other, and one that is missing", () => {
    expect(load({ [main]: "extends: b.yaml", "b.yaml": "extends: c.yaml", "c.yaml": "extends: b.yaml" }).error).toBe(
      "c.yaml:1: extends: b.yaml is already one of this stack's files",
    )
    expect(load({ [main]: a }, {}, [main, "b.yaml"]).error).toBe("b.yaml: there is no such file")
  })
})
