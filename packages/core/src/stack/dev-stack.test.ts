// What a stack is made of without a file, and the keys of ptyard.yaml for ports and long runs.
import { Effect } from "effect"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import { describe, expect, test } from "vitest"
import { tempFolder } from "../../../../test/support/system.ts"
import { init, load } from "./file.ts"

const folderWith = (files) => {
  const folder = tempFolder()
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content))
  }
  return folder
}
const read = (folder, scripts = []) => Effect.runSync(load(folder, { env: {}, scripts }))
const refusal = (files, scripts = []) =>
  Effect.runSync(Effect.flip(load(folderWith(files), { env: {}, scripts }))).message
const summary = (folder, scripts = []) =>
  read(folder, scripts).stack.processes.map(
    ({ name, cwd, command, args }) => `${name} in ${relative(folder, cwd) || "."}: ${command} ${args.join(" ")}`,
  )

const members = {
  "apps/web/package.json": { name: "@shop/web", scripts: { dev: "vite", test: "vitest" } },
  "apps/api/package.json": { scripts: { dev: "node --watch ." } },
  "apps/docs/package.json": { name: "docs", scripts: { "//": ["a comment"] } },
  "apps/web/node_modules/x/package.json": { scripts: { dev: "no" } },
}
const monorepo = (root = {}) => ({ "package.json": { workspaces: ["apps/**"], ...root }, ...members })

describe("a package.json", () => {
  test.each([
    ["npm", monorepo()],
    ["yarn", { ...monorepo({ workspaces: { packages: ["apps/*/"] } }), "yarn.lock": "" }],
    ["npm", monorepo({ workspaces: ["/apps/*", "", "!"] })],
    ["bun", { ...monorepo({ packageManager: "bun@1.2.0" }), "package-lock.json": "" }],
    [
      "pnpm",
      {
        ...members,
        "package.json": {},
        "pnpm-workspace.yaml": "\ufeff# all\r\npackages:\r\n  - apps/*\r\n  - '!apps/docs'\r\ncatalog: {}\r\n",
      },
    ],
  ])("runs its workspaces' dev scripts with %s", (manager, files) =>
    expect(summary(folderWith(files))).toEqual([
      `api in apps/api: ${manager} run dev`,
      `web in apps/web: ${manager} run dev`,
    ]),
  )

  test.each([
    ["turbo run dev", false],
    ["pnpm -r --parallel dev", false],
    ["npm run dev --workspaces", false],
    ["tsc -b -w", true],
  ])("runs its own script %j beside them: %s", (dev, runs) =>
    expect(summary(folderWith(monorepo({ scripts: { dev } }))).includes("dev in .: npm run dev")).toBe(runs),
  )

  test("warns where the script that it leaves out may do more", () =>
    expect(read(folderWith(monorepo({ scripts: { dev: "docker compose up -d && turbo dev" } }))).warnings).toEqual([
      expect.stringContaining("docker compose"),
    ]))

  test("adds the scripts that are named", () => {
    const folder = folderWith(monorepo({ scripts: { lint: "x" } }))
    expect(summary(folder, ["web", "lint", "web:test"]).slice(2)).toEqual([
      "lint in .: npm run lint",
      "web:test in apps/web: npm run test",
    ])
    expect(read(folder, ["web", "test"]).source).toEqual({ folder, files: [], scripts: ["test"] })
  })

  test("says what is wrong with it", () => {
    expect(refusal({ "package.json": { scripts: { start: "x" } } })).toMatch(
      /no "dev" script; `ptyard up NAME` runs one of: start$/,
    )
    expect(refusal(monorepo(), ["tset"])).toMatch(/no "tset" script; did you mean "test"\?$/)
    expect(refusal({ "package.json": '{\n"scripts": {\n"dev": "x"\n"b": "y" }}' })).toMatch(/package.json:\d: invalid/)
    expect(refusal({ "package.json": '{\n"workspaces": 3 }' })).toMatch(/package.json:2: workspaces: expected/)
  })
})

describe("init", () => {
  const written = (files) => {
    const folder = folderWith(files)
    Effect.runSync(init(folder))
    return read(folder).stack.processes.map(({ name, args, env, port, ready }) => ({
      name,
      line: args[1],
      env,
      port,
      ready,
    }))
  }

  test("writes a file that runs the same scripts, whatever their names", () =>
    expect(
      written({ ...monorepo(), "apps/api/package.json": { name: "a: #b", scripts: { dev: "x" } }, ".env": "A=1" }),
    ).toEqual(["a: #b", "web"].map((name) => ({ name, line: "npm run dev", env: {}, ready: { auto: true } }))))

  test("goes by a Procfile, a start script, or nothing", () => {
    expect(written({ Procfile: "web: serve -p $PORT # 'x'\njob: work" })).toMatchObject([
      { line: "serve -p $PORT # 'x'", port: "auto" },
      { port: undefined },
    ])
    expect(written({ "package.json": { scripts: { start: "x" } } })).toMatchObject([{ line: "npm run start" }])
    expect(written({})).toHaveLength(1)
  })

  test.each(["ptyard.yaml", "ptyard.yml", "mprocs.yaml"])("neither overwrites nor hides %s", (name) => {
    const folder = folderWith({ [name]: "mine" })
    expect(Effect.runSync(Effect.flip(init(folder))).message).toContain("exists already")
    expect(readFileSync(join(folder, name), "utf8")).toBe("mine")
  })
})

describe("ptyard.yaml", () => {
  test("has variables for all, replicas, and sizes", () => {
    const { stack } = read(
      folderWith({
        ".env": "A=file",
        "ptyard.yaml": `
env: { B: "\${A}!", URL: "http://localhost:\${api.port}" }
processes:
  api: { command: x, port: auto, env: { C: "\${B} \${PORT}" }, health: { port: "\${PORT}" }, dependsOn: [worker], memory: 1.5GiB }
  worker: { command: x, replicas: 2, port: 4000, logLimit: 1MB, restart: { policy: always, max: unlimited } }`,
      }),
    )
    expect(stack).toMatchObject({ sideBySide: true, env: { A: "file", B: "file!" } })
    expect(stack.processes).toMatchObject([
      {
        env: { C: "file! ${api.port}" },
        health: { portOf: "api" },
        dependsOn: { "worker-0": "ready", "worker-1": "ready" },
        memory: 1.5 * 2 ** 30,
      },
      { name: "worker-0", port: 4000, logLimit: 1e6, restart: { max: Infinity } },
      { name: "worker-1", port: 4001, env: { PORT: "4001", PTYARD_REPLICA: "1" }, replicaOf: "worker" },
    ])
  })

  test.each([
    ["port: any", "port: expected auto, a port from 1 to 65535"],
    ["port: 65535\n    replicas: 2", "port: a port is a number from 1 to 65535"],
    ["memory: 500", "memory: expected a size with a unit"],
    ["logLimit: 1KiB", "logLimit: a log's limit is at least 64 KiB"],
    ["replicas: 0", "replicas: is a number from 1 to 500"],
    ["schedule: daily", 'schedule: "daily" is not a schedule'],
    ["schedule: { cron: '* * * * *', timezone: Mars }", "schedule: .*time zone"],
    ["problems: { on: '(' }", "problems: /\\(/ is not a regular expression"],
    ["problems: { off: x }", 'problems: "off" needs an "on"'],
    ["problems: { without: [webpack] }", "without.0: expected tsc, vitest"],
    ["on: { redy: x }", 'on: unknown key "redy"; did you mean "ready"'],
    ["restart: { policy: always, max: lots }", "max: expected a whole number"],
  ])("refuses %j with its line", (text, cause) =>
    expect(refusal({ "ptyard.yaml": `processes:\n  a:\n    command: x\n    ${text}` })).toMatch(
      new RegExp(`^[^\n]*ptyard.yaml:4: processes.a.*${cause}[^\n]*$`, "i"),
    ),
  )
})
