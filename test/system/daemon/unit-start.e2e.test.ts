// A command starts the daemon through the home's systemd unit. A script stands in for systemctl.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { bin, makeCli } from "../../support/cli.ts"

/** `start` runs the service, unless it is `$BROKEN`. The file `active` exists for as long as the service runs. */
const systemctl = `#!/bin/sh
cd "\${0%/*}"
case $2 in
  show)
    echo "UnitFileState=\${ENABLED:-enabled}"
    if [ -e active ]; then echo ActiveState=active; else echo ActiveState=inactive; fi ;;
  start)
    echo start >> starts
    [ -z "$BROKEN" ] || exit 0
    touch active
    (PTYARD_CONFIG=/of/the/unit.yaml "${process.execPath}" "${bin}" daemon run; rm active) >> journal 2>&1 & ;;
esac
`

const install = async () => {
  const cli = makeCli()
  const tools = join(cli.cwd, "tools")
  mkdirSync(tools)
  writeFileSync(join(tools, "systemctl"), systemctl, { mode: 0o755 })
  writeFileSync(join(tools, "loginctl"), "#!/bin/sh", { mode: 0o755 })
  cli.env.PATH = `${tools}:${cli.env.PATH}`
  await cli.ok("daemon", "install")
  const read = (name) => (existsSync(join(tools, name)) ? readFileSync(join(tools, name), "utf8") : undefined)
  const stop = async () => {
    await cli.ok("daemon", "stop")
    await expect.poll(() => read("active")).toBeUndefined()
  }
  const isUnits = async () => readFileSync(`/proc/${await cli.daemonPid()}/environ`, "utf8").includes("/of/the/unit")
  return { cli, read, stop, isUnits }
}

describe.runIf(process.platform === "linux")("with an installed unit", () => {
  test("a command's daemon is the unit's and resumes nothing, while a login's resumes", async () => {
    const { cli, read, stop, isUnits } = await install()
    writeFileSync(join(cli.cwd, "Procfile"), "web: cat")
    await cli.ok("up", "-d")
    expect([await isUnits(), read("starts")]).toEqual([true, "start\n"])
    await expect.poll(() => read("journal")).toContain("is running")
    await stop()

    await cli.ok("ls")
    await expect.poll(() => read("journal").match(/is running/g)).toHaveLength(2)
    await stop()
    expect(read("journal")).not.toMatch(/web|resumed/i)

    const login = cli.start(["daemon", "run"])
    await expect.poll(async () => (await cli.daemonPid()) && cli.list()).toMatchObject([{ status: "running", run: 2 }])
    await stop()
    expect([(await login.done).code, read("starts")]).toEqual([0, "start\nstart\n"])
  })

  test.for([
    [{ BROKEN: "1" }, "start\n"],
    [{ ENABLED: "disabled" }, undefined],
  ])("a unit with %j leaves the start to the command", async ([env, starts]) => {
    const { cli, read, isUnits } = await install()
    expect(await cli.run(["daemon", "start"], { env })).toMatchObject({ code: 0 })
    expect([await isUnits(), read("starts"), existsSync(join(cli.home, "run/on-demand"))]).toEqual([
      false,
      starts,
      false,
    ])
    expect(readFileSync(join(cli.home, "daemon.log"), "utf8")).toContain("has started no daemon")
  })
})
