// A session starts as its caller would have started it, whoever started the daemon.
import { spawnSync } from "node:child_process"
import { chmodSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { availableParallelism } from "node:os"
import { join } from "node:path"
import { describe, expect, onTestFinished, test } from "vitest"
import { bin, makeCli, shareDaemon, startProcess } from "../../support/cli.ts"
import { pidIn } from "../../support/servers.ts"
import { hasProgram } from "../../support/system.ts"

const sharedCli = shareDaemon()
const isLinux = process.platform === "linux"

/** Runs a bash script, in which `ptyard` is the command. */
const script = (cli, text, options = {}) =>
  startProcess("bash", ["-c", `ptyard() { "${process.execPath}" "${bin}" "$@"; }; ${text}\nexit`], {
    cwd: cli.cwd,
    env: cli.env,
    ...options,
  }).done

const read = (cli, file) => readFileSync(join(cli.cwd, file), "utf8")
const modeOf = (cli, file) => statSync(join(cli.cwd, file)).mode & 0o777

/** Writes all that it has inherited into the file that it is given. The limit on locks holds a session's mark. */
const report = `{ umask; nice; ulimit -Sa; ulimit -Ha; grep Cpus_allowed_list /proc/self/status; } 2>&1 | grep -v locks > $1`

describe.each([
  { way: "its own", env: {} },
  ...(isLinux ? [{ way: "that of macOS", env: { PTYARD_PROCESSES: "ps" } }] : []),
  { way: "without system calls", env: { PTYARD_SYSTEM_CALLS: "0" } },
])("the way $way", ({ env }) => {
  test("gives a session its caller's umask, limits and priority, also after a restart under a new daemon", async () => {
    const cli = makeCli({ env })
    writeFileSync(join(cli.cwd, "report"), report)
    await script(cli, "umask 002; ulimit -St 500; ulimit -Sf 50000; ulimit -Sn 300; ptyard daemon start")
    const pin = isLinux && availableParallelism() > 1 ? "taskset -pc 1 $$ >/dev/null;" : ""
    const limits = "ulimit -Sn 200; ulimit -t 900; ulimit -Sc 16; ulimit -Ss 4096; ulimit -Sv 900000000"
    const asked = await script(
      cli,
      `umask 027; renice 3 -p $$ >/dev/null; ${pin} ${limits}; bash report direct
       ptyard start -n s -- bash report session && ptyard wait s --exit`,
    )
    expect(asked).toMatchObject({ code: 0, stderr: "" })
    expect(read(cli, "direct")).toMatch(/^0027\n3\n[^]*open files.* 200\n/)
    expect([read(cli, "session"), modeOf(cli, "session")]).toEqual([read(cli, "direct"), 0o640])
    await script(cli, "rm session; ptyard daemon stop; ptyard restart s; ptyard wait s --exit")
    expect(read(cli, "session")).toBe(read(cli, "direct"))
  })
})

test("a stack's processes, probes, hooks and log files, and the command of run, follow its caller", async () => {
  const cli = sharedCli()
  await cli.ok("daemon", "start")
  writeFileSync(join(cli.cwd, "report"), report)
  writeFileSync(
    join(cli.cwd, "ptyard.yaml"),
    `processes:
  web:
    command: bash report process; echo up; sleep 600
    logFile: logs/web.log
    ready: { exec: "test -s process && bash report probe" }
    on: { ready: "bash report hook" }`,
  )
  const conditions = "umask 007; ulimit -Sn 321"
  const awaitHook = "until [ -s hook -a -s logs/web.log ]; do sleep 0.05; done"
  await script(cli, `${conditions}; bash report direct; ptyard up -d --wait; ${awaitHook}; ptyard down`)
  for (const file of ["process", "probe", "hook"]) expect(read(cli, file), file).toBe(read(cli, "direct"))
  expect([modeOf(cli, "logs"), modeOf(cli, "logs/web.log")]).toEqual([0o770, 0o660])
  await script(cli, `${conditions}; ptyard run -- bash report command`)
  expect(read(cli, "command")).toBe(read(cli, "direct"))
})

test.each([
  ["no-such-program", 127, "not found"],
  ["./Procfile", 126, "is not an executable file"],
])("run says why it cannot run %s, also under a limit of the caller's", async (command, code, why) => {
  const cli = sharedCli()
  writeFileSync(join(cli.cwd, "Procfile"), "web: sleep 600")
  expect(await script(cli, `ulimit -Sn 321; ptyard run -- ${command}`)).toMatchObject({
    code,
    stderr: expect.stringMatching(`ptyard: cannot run "${command}": .*${why}`),
  })
})

test("a restart keeps the umask of the first caller, also under a later daemon", async () => {
  const cli = makeCli()
  await script(cli, "umask 037; ptyard start -n s -- sh -c 'umask > seen'; ptyard wait s --exit; ptyard daemon stop")
  await script(cli, "rm seen; umask 000; ptyard restart s; ptyard wait s --exit")
  expect(read(cli, "seen")).toBe("0037\n")
})

test.runIf(isLinux && process.getuid() === 0)("what an unprivileged daemon cannot give is named", async () => {
  const cli = makeCli({ shared: true })
  chmodSync(cli.cwd, 0o777)
  const nobody = { uid: 65_534, gid: 65_534, env: { ...cli.env, HOME: cli.cwd } }
  onTestFinished(() => {
    spawnSync(process.execPath, [bin, "daemon", "stop"], nobody)
  })
  await script(cli, "ulimit -n 500; renice 5 -p $$; ptyard daemon start", nobody)
  const { code, stderr, stdout } = await script(
    cli,
    "ulimit -n 900; ptyard start -n s -- sleep 600; ptyard doctor",
    nobody,
  )
  expect(stderr).toContain('"s" runs without nice 0 (it has 5), the limit nofile=900 (it has 500)')
  expect([code, stdout]).toEqual([0, expect.stringMatching(/warning +daemon .*hard limit nofile=500 and nice 5/)])
})

describe("the daemon", () => {
  test.runIf(hasProgram("flock"))("holds no lock, variable or hook of its first caller's", async () => {
    const cli = makeCli()
    mkdirSync(join(cli.cwd, "node_modules"))
    writeFileSync(join(cli.cwd, "node_modules/hook.js"), "globalThis.hooked = true")
    const first = await script(
      cli,
      `export SECRET=hunter2 NODE_OPTIONS='--require hook'
       ( flock 200; flock 9; ptyard start -n s -- "${process.execPath}" -p hooked ) 200>lock 9>low
       flock -n lock true && flock -n low true && ptyard wait s --text true`,
    )
    expect(first).toMatchObject({ code: 0, stderr: "" })
    expect(readFileSync(`/proc/${await cli.daemonPid()}/environ`, "utf8")).not.toMatch(/hunter2|hook/)
  })

  test("runs a schedule in its caller's time zone", async () => {
    const cli = sharedCli({ env: { TZ: "Asia/Kathmandu" } })
    writeFileSync(join(cli.cwd, "ptyard.yaml"), 'processes: { job: { command: "true", schedule: "0 12 1 1 *" } }')
    await cli.ok("up", "-d")
    await expect.poll(async () => new Date((await cli.info("job")).nextRunAt).toISOString()).toMatch(/01-01T06:15/)
  })
})

test("a session describes its own terminal, and gets every other variable as it is", async () => {
  const env = {
    KITTY_WINDOW_ID: "1",
    TERM_PROGRAM: "vscode",
    VTE_VERSION: "1",
    "odd.name-1": "kept",
    KITTY_CONFIG_DIRECTORY: "/k",
  }
  const cli = sharedCli({ env })
  await script(cli, "ulimit -Sn 222; ptyard start -n s -e TERM_PROGRAM_VERSION=9 -- env; ptyard wait s --exit")
  const seen = (await cli.ok("logs", "s")).split("\n")
  expect(seen.filter((line) => /^(KITTY|TERM|COLORTERM|VTE|odd)/.test(line)).sort()).toEqual([
    "COLORTERM=truecolor",
    "KITTY_CONFIG_DIRECTORY=/k",
    "TERM=xterm-256color",
    "TERM_PROGRAM=ptyard",
    "TERM_PROGRAM_VERSION=9",
    "odd.name-1=kept",
  ])
})

test.each(["bash", "zsh", "sh"].filter(hasProgram).flatMap((shell) => ["1", "0"].map((marks) => ({ shell, marks }))))(
  "a login $shell (marks: $marks) finds its caller's tools first, and its profile's too",
  async ({ shell, marks }) => {
    const cli = sharedCli()
    for (const [folder, tools] of Object.entries({
      "the venv": ["uname"],
      last: ["lasttool"],
      mine: ["uname", "mytool"],
    })) {
      mkdirSync(join(cli.cwd, folder))
      for (const tool of tools) writeFileSync(join(cli.cwd, folder, tool), `#!/bin/sh\necho ${folder}`, { mode: 0o755 })
    }
    for (const file of [".profile", ".zprofile"]) writeFileSync(join(cli.cwd, file), "PATH=$HOME/mine:/usr/bin:/bin")
    writeFileSync(join(cli.cwd, ".zshrc"), "")
    writeFileSync(join(cli.cwd, "rc"), "export RC=read")
    const env = { HOME: cli.cwd, ENV: "$HOME/rc", PATH: `${cli.cwd}/the venv:/usr/bin:/bin:${cli.cwd}/last` }
    await cli.run(["start", "-n", "s", "-e", `PTYARD_SHELL_INTEGRATION=${marks}`, "--", shell], { env })
    const { output } = await cli.call("exec", {
      id: "s",
      command: 'uname; mytool; lasttool; echo "$ENV ${RC-}"; env | grep -c "^PTYARD_SHELL_[PT]"',
    })
    expect(output).toBe(`the venv\nmine\nlast\n$HOME/rc ${shell === "sh" ? "read" : ""}\n0\n`)
  },
)

test.runIf(hasProgram("ssh-agent"))(
  "a session uses the ssh agent of the newest login that is still there",
  async () => {
    const cli = sharedCli()
    const login = async (name) => {
      const start = `eval $(ssh-agent -s -a "$PWD/${name}.sock"); ssh-keygen -qt ed25519 -N '' -C ${name} -f ${name}`
      await script(cli, `${start}; ssh-add ${name}; echo $SSH_AGENT_PID > ${name}.pid`)
      return { pid: await pidIn(cli.cwd, name), env: { SSH_AUTH_SOCK: join(cli.cwd, `${name}.sock`) } }
    }
    const [first, second, watcher] = await Promise.all(["first", "second", "watcher"].map(login))
    await cli.run(["start", "-n", "s", "--", "bash", "--norc"], { env: first.env })
    const keys = async () => (await cli.call("exec", { id: "s", command: "ssh-add -l" })).output
    expect(await keys()).toContain(" first ")
    await (await cli.terminal(["attach", "s"], { env: second.env })).shows("first")
    await (await cli.terminal(["attach", "s", "--read-only"], { env: watcher.env })).shows("first")
    expect(await keys()).toContain(" second ")
    process.kill(second.pid)
    await expect.poll(keys).toContain(" first ")
    const link = (await cli.call("exec", { id: "s", command: "printf %s $SSH_AUTH_SOCK" })).output
    await cli.ok("rm", "s")
    expect([link.startsWith(cli.home), existsSync(link)]).toEqual([true, false])
  },
)

test("an attach that would close a loop is refused, and is allowed once the loop is open", async () => {
  const cli = sharedCli()
  for (const name of ["a", "b", "c"]) await cli.ok("start", "-n", name, "--", "sh", "-i")
  const attach = (outer, inner) =>
    cli.call("send", { id: outer, text: `${process.execPath} ${bin} attach ${inner}`, enter: true })
  const viewers = (name) => expect.poll(async () => (await cli.info(name)).viewers)
  await attach("a", "b")
  await viewers("b").toBe(1)
  await attach("b", "c")
  await viewers("c").toBe(1)
  await attach("c", "a")
  await cli.call("wait", { id: "c", conditions: [{ text: 'cannot attach "a" here' }] })
  await cli.call("keys", { id: "a", keys: ["C-\\"] })
  await viewers("b").toBe(0)
  await attach("c", "a")
  await viewers("a").toBe(1)
})

test("in a deleted folder, commands that need none work, and the others say why", async () => {
  const cli = sharedCli()
  await cli.sh("s", "echo hello; sleep 600")
  writeFileSync(join(cli.cwd, "Procfile"), "web: sleep 600")
  const inDeleted = (args, number) =>
    script(cli, `mkdir gone${number}; cd gone${number}; rmdir "$PWD"; ptyard ${args} </dev/null`)
  const working = [
    "ls",
    "logs s",
    "screen s",
    "restart s",
    "start --cwd / -- true",
    `check -f ${cli.cwd}/Procfile`,
    "doctor",
  ]
  for (const [at, result] of (await Promise.all(working.map(inDeleted))).entries())
    expect(result, working[at]).toMatchObject({ code: 0, stderr: "" })
  const failing = ["start -- true", "capture -- true", "up -d", "down", "init", "check", "run -- true"]
  for (const [at, { code, stderr }] of (await Promise.all(failing.map(inDeleted))).entries())
    expect([code > 0, stderr], failing[at]).toEqual([
      true,
      expect.stringMatching(/^ptyard: .*(deleted|gone\d.* not exist)/),
    ])
})
