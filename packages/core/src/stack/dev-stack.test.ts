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

  test("runs a workspace that is named, whatever the root's script does", () => {
    const folder = folderWith(monorepo({ scripts: { dev: "nx serve", test: "nx test" } }))
    expect(summary(folder, ["web", "web:test"])).toEqual([
      "dev in .: npm run dev",
      "web in apps/web: npm run dev",
      "web:test in apps/web: npm run test",
    ])
    expect(read(folder, ["web", "web:test"]).source.scripts).toEqual(["web", "web:test"])
  })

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
    expect(refusal({ "package.json": '{\n"scripts": {\n"dev": "x"\n"b": "y" }}' })).toMatch(
      /package.json:4: invalid JSON/,
    )
    expect(refusal({ "package.json": '{\n"workspaces": 3 }' })).toMatch(/package.json:2: workspaces: expected/)
  })
})

const pnpm = { "pnpm-workspace.yaml": "packages: [apps/*]\nonlyBuiltDependencies: [esbuild]" }
const turbo = (task = {}, top = {}) => ({
  "turbo.json": { envMode: "loose", tasks: { dev: { cache: false, persistent: true, ...task } }, ...top },
})
const withRoot = (dev, files = {}, scripts = {}) => ({
  ...monorepo({ name: "shop", scripts: { dev, ...scripts } }),
  ...files,
})

describe("a root script", () => {
  test.each([
    ["npm run dev -w @shop/web", {}, ["web"]],
    ["npm run dev --workspace=apps/api", { ".npmrc": "; ours\nsave-exact=true\n@a:registry=x" }, ["api"]],
    ["pnpm -r --parallel dev", pnpm, ["api", "web"]],
    ["pnpm --parallel --filter './apps/*' run dev", pnpm, ["api", "web"]],
    ['pnpm -F "@shop/*" dev', pnpm, ["web"]],
    ["turbo dev", turbo(), ["api", "web"]],
    ["turbo run dev --env-mode=loose --filter=@shop/web", turbo({}, { envMode: "strict" }), ["web"]],
    [
      "turbo dev",
      {
        "turbo.json":
          '\ufeff{ "$schema": "http://a", // b\r\n"envMode": "loose", "tasks": { "dev": { "cache": false, }}}',
      },
      ["api", "web"],
    ],
  ])("%j is split", (dev, files, names) => {
    const { stack, warnings } = read(folderWith(withRoot(dev, files)))
    expect([stack.processes.map(({ name }) => name), warnings]).toEqual([names, []])
  })

  test("gives its variables to the workspaces", () =>
    expect(
      read(folderWith(withRoot("cross-env A=1 B='x y=z' npm run dev -w @shop/web"))).stack.processes,
    ).toMatchObject([{ name: "web", env: { A: "1", B: "x y=z" } }]))

  test.each([
    ["tsc -b -w", "ptyard does not know what `tsc` starts"],
    ["nx run-many -t dev", "ptyard does not know what `nx` starts"],
    ["docker compose up -d && turbo dev", "it needs a shell", turbo()],
    ["A=$B turbo dev", "it needs a shell", turbo()],
    ["pnpm --parallel -F ./apps/* dev", "it needs a shell", pnpm],
    ["dotenv -- turbo dev", "dotenv gives it variables", turbo()],
    ["turbo dev", '"predev" runs first', turbo(), { predev: "x" }],
    ["turbo dev", '"postdev" runs after it', turbo(), { postdev: "x" }],
    ["turbo dev", 'turbo.json has it wait for "^build"', turbo({ dependsOn: ["^build"] })],
    ["turbo dev", 'turbo.json has "with"', turbo({ with: ["api#start"] })],
    ["turbo dev", 'turbo.json has "//#dev"', turbo({}, { tasks: { dev: { cache: false }, "//#dev": {} } })],
    ["turbo dev", "turbo may replay", turbo({ cache: true })],
    ["turbo dev", "turbo hides most variables", turbo({}, { envMode: undefined })],
    ["turbo dev", "apps/web/turbo.json may change", { ...turbo(), "apps/web/turbo.json": {} }],
    ["turbo dev", 'ptyard finds no "dev"', { "turbo.json": "{" }],
    ["turbo dev lint", "it does not just run", turbo()],
    ["turbo dev --filter=@shop/web...", "ptyard does not follow the filter", turbo()],
    ["TURBO_ENV_MODE=strict turbo dev", "it sets TURBO_ENV_MODE", turbo()],
    ["npm run dev --workspaces --if-present", "npm runs the workspaces one after another"],
    ["npm run dev -w docs -w @shop/web", "npm fails for the workspaces"],
    ["npm run dev -w @shop/web -- --open", "ptyard does not follow npm's `--`"],
    ["npm run dev -w @shop/web", ".npmrc sets node-options", { ".npmrc": "node-options = --inspect" }],
    ["npm run dev -w @shop/web", "it calls npm in a project that uses pnpm", pnpm],
    ["pnpm -r dev", "without --parallel", pnpm],
    ["pnpm -r dev --parallel", "it gives the scripts the argument", pnpm],
    ["pnpm --parallel -F '*' dev", "ptyard does not follow the filter", pnpm],
    ["pnpm -r --parallel dev", "pnpm may have other workspaces", { "pnpm-lock.yaml": "" }],
    [
      "pnpm -r --parallel dev",
      "pnpm-workspace.yaml sets includeWorkspaceRoot",
      { "pnpm-workspace.yaml": "packages: [apps/*]\nincludeWorkspaceRoot: true" },
    ],
    [
      "npm run dev -w apps/api",
      "a workspace's script reads INIT_CWD",
      { "apps/api/package.json": { scripts: { dev: "x $INIT_CWD" } } },
    ],
  ])("%j runs as one process, because %s", (dev, why, files, scripts) => {
    const { stack, warnings } = read(folderWith(withRoot(dev, files, scripts)))
    expect(stack.processes).toMatchObject([{ name: "dev", cwd: stack.folder, args: ["run", "dev"] }])
    expect(warnings).toEqual([expect.stringContaining(`"dev" runs as one process, because ${why}`)])
    expect(warnings[0]).toMatch(/; `ptyard init` can split it$/)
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

  test("keeps the filter, the variables and what runs first", () => {
    const dev = "A=1 dotenv -e 'a b' -- turbo dev -F @shop/web"
    const folder = folderWith(withRoot(dev, turbo({ dependsOn: ["^build"] }), { predev: "x" }))
    expect(Effect.runSync(init(folder)).notes).toEqual([])
    expect(
      read(folder).stack.processes.map(({ name, args, env, dependsOn }) => [name, args[1], env, dependsOn]),
    ).toEqual([
      ["predev", "npm run predev", {}, {}],
      ["build", "dotenv -e 'a b' -- turbo run build --filter=@shop/web^...", { A: "1" }, { predev: "completed" }],
      ["web", "dotenv -e 'a b' -- npm --prefix=apps/web run dev", { A: "1" }, { build: "completed" }],
    ])
  })

  test.each([
    [withRoot("make db &&\n turbo dev"), ["api", "web"], /not do the same as `make db &&.*needs a shell/],
    [withRoot("tsc -b -w"), ["dev", "api", "web"], /beside the root's "dev"/],
    [{ Procfile: "a: x", "Procfile.dev": "b: x" }, ["a"], /from Procfile, not from Procfile.dev/],
    [{ Procfile: "a: x", ".env": "A=pass #1\nB=2" }, ["a"], /which changes A\.$/],
  ])("says what it may have changed, also in the file (%#)", (files, names, note) => {
    const folder = folderWith(files)
    const { path, notes } = Effect.runSync(init(folder))
    expect(notes).toEqual([expect.stringMatching(note)])
    expect(readFileSync(path, "utf8")).toContain(`# ${notes[0]}\n`)
    expect(read(folder)).toMatchObject({ stack: { processes: names.map((name) => ({ name })) }, warnings: [] })
  })

  test("does not turn a Procfile's release on", () => {
    const folder = folderWith({ Procfile: "release: x" })
    Effect.runSync(init(folder))
    expect(read(folder).stack.processes).toMatchObject([{ autostart: false }])
  })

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
