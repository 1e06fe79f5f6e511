// `daemon install` and `daemon uninstall`, in a private HOME and with stand-ins for the service managers' tools.
import { spawnSync } from "node:child_process"
import * as fs from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, test } from "vitest"
import { bin, startProcess } from "../../support/cli.ts"
import { hasProgram, tempFolder } from "../../support/system.ts"

const odd = `a b "c" 'd' %h $HOME \${X} <&> ; é`
const uid = process.getuid()

/** It logs its call, fails if that matches $FAILS, and answers questions from the environment. */
const standIn = `#!/bin/sh
call="\${0##*/} $*"
echo "$call" >> "$HOME/calls"
case $call in
  $FAILS) echo "not today" >&2; exit 1 ;;
  *ActiveState) echo "ActiveState=\${STATE:-inactive}" ;;
  *Linger) echo "Linger=\${LINGER:-no}" ;;
  "launchctl print gui/"*/*) [ "$STATE" = active ] ;;
esac
`

/** A user on `platform`. Nothing of the test's own environment gets through, so no real manager can be reached. */
const makeUser = (platform) => {
  const home = tempFolder()
  const tools = join(home, "tools")
  fs.mkdirSync(tools)
  for (const tool of ["systemctl", "loginctl", "launchctl"])
    fs.writeFileSync(join(tools, tool), standIn, { mode: 0o755 })
  fs.mkdirSync(join(home, "run"), { mode: 0o700 })
  const preload = join(home, "preload.cjs")
  fs.writeFileSync(
    preload,
    `Object.defineProperty(process, "platform", { value: "${platform}" })
    process.execPath = process.env.NODE ?? process.execPath`,
  )
  const base = { HOME: home, PATH: tools, XDG_RUNTIME_DIR: join(home, "run") }
  const log = join(home, "calls")
  return {
    home,
    base,
    path: join(
      home,
      platform === "linux" ? ".config/systemd/user/ptyard.service" : "Library/LaunchAgents/local.ptyard.plist",
    ),
    run: (args, env = {}, launcher = bin) =>
      startProcess(process.execPath, ["-r", preload, launcher, "daemon", ...args.split(" ")], {
        cwd: home,
        env: { ...base, ...env },
      }).done,
    /** The calls since the last look, less those that only ask. */
    changes: () => {
      const calls = fs.existsSync(log) ? fs.readFileSync(log, "utf8").trim().split("\n") : []
      fs.rmSync(log, { force: true })
      return calls.filter((call) => !/ (show|show-user|print) /.test(call))
    },
  }
}

/** Prints the file of a Node, a ptyard and a home that all have awkward paths. */
const printAwkward = async (user) => {
  const launcher = join(user.home, odd, "ptyard.js")
  fs.cpSync(dirname(bin), dirname(launcher), { recursive: true })
  fs.writeFileSync(join(user.home, "package.json"), '{ "type": "module" }')
  fs.symlinkSync(launcher, join(user.home, "link"))
  const node = join(user.home, "no de %h $x <&>")
  fs.symlinkSync(process.execPath, node)
  const env = { NODE: node, PTYARD_HOME: `${odd}\\n\\`, PTYARD_CONFIG: "my.yaml", SECRET: "1" }
  const { stdout, stderr } = await user.run("install --print", env, join(user.home, "link"))
  expect(stderr).toBe("")
  const kept = {
    PTYARD_HOME: join(user.home, env.PTYARD_HOME),
    PTYARD_CONFIG: join(user.home, "my.yaml"),
    PATH: user.base.PATH,
    HOME: user.home,
  }
  return { text: stdout, node, launcher, kept }
}

const refusal = (message, code = 1) => ({ code, stdout: "", stderr: expect.stringMatching(message) })

describe.for(["linux", "darwin"])("on %s", (platform) => {
  test("--print needs no manager, changes nothing, and shows what install writes", async () => {
    const user = makeUser(platform)
    const { stdout } = await user.run("install --print", { FAILS: "*" })
    expect([user.changes(), fs.existsSync(dirname(user.path))]).toEqual([[], false])
    expect(await user.run("install")).toMatchObject({ code: 0, stdout: expect.stringContaining(`Wrote ${user.path}`) })
    expect(fs.readFileSync(user.path, "utf8")).toBe(stdout)
  })

  test("each home has a file of its own, and uninstall removes only that", async () => {
    const user = makeUser(platform)
    for (const env of [{}, { PTYARD_HOME: "a" }, { PTYARD_HOME: "./a/" }, { XDG_STATE_HOME: join(user.home, "b") }])
      await user.run("install", env)
    expect(fs.readdirSync(dirname(user.path))).toHaveLength(3)
    expect((await user.run("uninstall")).stdout).toContain(`Removed ${user.path}`)
    expect(fs.readdirSync(dirname(user.path))).toHaveLength(2)
    expect(await user.run("uninstall")).toMatchObject(refusal(/nothing is installed/, 0))
  })

  test("a file or a link that ptyard did not write is left alone", async () => {
    const user = makeUser(platform)
    fs.mkdirSync(dirname(user.path), { recursive: true })
    const isRefused = async () => {
      for (const verb of ["install", "uninstall"]) expect(await user.run(verb)).toMatchObject(refusal(/did not write/))
    }
    fs.writeFileSync(user.path, "mine")
    await isRefused()
    expect(fs.readFileSync(user.path, "utf8")).toBe("mine")
    fs.rmSync(user.path)
    fs.symlinkSync("nowhere", user.path)
    await isRefused()
    expect([fs.readlinkSync(user.path), user.changes()]).toEqual(["nowhere", []])
  })

  test("an install that cannot enable leaves the file as it was", async () => {
    const user = makeUser(platform)
    const failing = { FAILS: "* enable *", PTYARD_CONFIG: "new.yaml" }
    expect(await user.run("install", failing)).toMatchObject(refusal(/enable .* failed: not today\n$/))
    expect(fs.readdirSync(dirname(user.path))).toEqual([])
    await user.run("install")
    await user.run("install", failing)
    expect(fs.readFileSync(user.path, "utf8")).not.toContain("new.yaml")
  })

  test("without a manager, install says why and writes nothing", async () => {
    const user = makeUser(platform)
    const saying = (reason) => refusal(new RegExp(`^ptyard: cannot reach .*${reason}\nptyard: nothing was inst.*\n$`))
    expect(await user.run("install", { PATH: user.home })).toMatchObject(saying("there is no \\w+ctl on the PATH"))
    expect(await user.run("install", { FAILS: "*" })).toMatchObject(saying("not today"))
    expect(fs.existsSync(dirname(user.path))).toBe(false)
  })

  test.for([
    ["Cellar/node@22/22.1.0_1", "opt/node@22"],
    ["snap/node/1234", "snap/node/current"],
  ])("a Node in %s is named by its link, which outlasts an upgrade", async ([version, link]) => {
    const user = makeUser(platform)
    const NODE = join(user.home, version, "bin/node")
    for (const path of [NODE, join(user.home, link)]) fs.mkdirSync(dirname(path), { recursive: true })
    fs.writeFileSync(NODE, "")
    expect((await user.run("install --print", { NODE })).stdout).toContain(NODE)
    fs.symlinkSync(join(user.home, version), join(user.home, link))
    expect((await user.run("install --print", { NODE })).stdout).toContain(join(user.home, link, "bin/node"))
  })

  test("--host is refused, and so is a path that no file can hold", async () => {
    const user = makeUser(platform)
    for (const verb of ["install", "uninstall"])
      expect(await user.run(`${verb} --host other`)).toMatchObject(refusal(/takes no --host/, 2))
    expect(await user.run("install", { PTYARD_HOME: "a\nb" })).toMatchObject(refusal(/PTYARD_HOME has a control/))
    expect(user.changes()).toEqual([])
  })
})

describe("systemd", () => {
  test("install only enables, and warns of logout unless the user lingers", async () => {
    const user = makeUser("linux")
    expect((await user.run("install")).stdout).toMatch(/systemctl --user start ptyard.service\n.*enable-linger/)
    const again = await user.run("install", { STATE: "active", LINGER: "yes" })
    expect(again.stdout).toMatch(/^Rewrote .*\n.*was not restarted.*\nLingering is on/)
    expect(user.changes()).toEqual(Array(2).fill(`systemctl --user enable ${user.path}`))
  })

  test.for([
    ["inactive", ["systemctl --user daemon-reload"], /No session was stopped/],
    ["active", [], /sessions go on/],
  ] as const)("uninstall stops nothing when the unit is %s", async ([STATE, reload, said]) => {
    const user = makeUser("linux")
    await user.run("install")
    user.changes()
    expect((await user.run("uninstall", { STATE })).stdout).toMatch(said)
    expect(user.changes()).toEqual(["systemctl --user disable --no-reload ptyard.service", ...reload])
    expect(fs.existsSync(user.path)).toBe(false)
  })

  test("a Node whose path systemd would not run is refused", async () => {
    expect(await makeUser("linux").run("install", { NODE: "/o'brien/node" })).toMatchObject(refusal(/a quote/))
  })

  test.runIf(hasProgram("systemd-analyze"))("the real systemd reads the unit as it was meant", async () => {
    const user = makeUser("linux")
    const { text, node, launcher, kept } = await printAwkward(user)
    const unit = join(user.home, "ptyard.service")
    fs.writeFileSync(unit, text)
    const verify = (env = {}) =>
      spawnSync("systemd-analyze", ["--user", "verify", unit], {
        env: { ...user.base, PATH: process.env.PATH, LC_ALL: "C.UTF-8", ...env },
        encoding: "utf8",
      })
    expect(verify()).toMatchObject({ status: 0, stderr: expect.not.stringContaining("ptyard.service") })

    // At this level it dumps the unit as parsed. `$$` is still there: it becomes `$` when the command runs.
    const dump = verify({ SYSTEMD_LOG_LEVEL: "debug" }).stdout
    const values = (key) => [...dump.matchAll(new RegExp(`^\\s+${key}: (.*)`, "gm"))].map(([, value]) => value)
    expect(values("Environment")).toEqual(Object.entries(kept).map((pair) => pair.join("=")))
    const wordsOf = (line) =>
      spawnSync("sh", ["-c", `printf '%s\\n' ${line}`], { encoding: "utf8" })
        .stdout.trim()
        .split("\n")
    const command = [node, launcher.split("$").join("$$"), "daemon"]
    expect(values("Command Line").map(wordsOf)).toEqual([
      [...command, "run"],
      [...command, "restart"],
    ])
    expect(dump).toMatch(/-> ExecReload:\n.* restart$/m)
    expect(["KillMode", "OOMPolicy", "Restart", "TimeoutStopSec"].flatMap(values)).toEqual([
      "process",
      "continue",
      "on-failure",
      "5min",
    ])
  })
})

describe("launchd", () => {
  test("neither install nor uninstall loads or unloads the agent", async () => {
    const user = makeUser("darwin")
    expect((await user.run("install")).stdout).toContain(`launchctl bootstrap gui/${uid} ${user.path}`)
    expect((await user.run("install", { STATE: "active" })).stdout).toContain("was not restarted")
    expect((await user.run("uninstall", { STATE: "active" })).stdout).toContain("sessions go on")
    expect(user.changes()).toEqual(Array(2).fill(`launchctl enable gui/${uid}/local.ptyard`))
  })

  test("plistlib reads the agent as it was meant", async () => {
    const { text, node, launcher, kept } = await printAwkward(makeUser("darwin"))
    const toJson = "import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))"
    expect(JSON.parse(spawnSync("python3", ["-c", toJson], { input: text, encoding: "utf8" }).stdout)).toEqual({
      Label: expect.stringMatching(/^local\.ptyard-[0-9a-f]{12}$/),
      ProgramArguments: [node, launcher, "daemon", "run"],
      EnvironmentVariables: kept,
      RunAtLoad: true,
      KeepAlive: { SuccessfulExit: false },
      ExitTimeOut: 300,
      ProcessType: "Interactive",
      StandardErrorPath: expect.stringMatching(/Library\/Logs\/local\.ptyard-\w+\.log$/),
    })
  })
})
