// A server and two clients of the real Nomad, running the job in examples/cluster.
import { execFileSync } from "node:child_process"
import { chmodSync, cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { makeCli, startProcess } from "../support/cli.ts"
import { isOffline } from "../support/offline.js"
import { tempFolder } from "../support/system.ts"

if (!isOffline()) throw new Error("Nomad must not reach the network; use npm run test:engines")

const root = join(import.meta.dirname, "../..")
const asNobody = ["--reuid=65534", "--regid=65534", "--clear-groups"]

/** Copies of both programs, since the user nobody may not be able to read the originals. */
const install = (folder) => {
  mkdirSync(join(folder, "bin"))
  cpSync(join(process.env.ENGINE_BIN, "nomad"), join(folder, "bin/nomad"))
  cpSync(join(root, "packages/cli/dist"), join(folder, "ptyard"), { recursive: true })
  cpSync(join(root, "node_modules/node-pty"), join(folder, "node_modules/node-pty"), {
    recursive: true,
    dereference: true,
  })
  symlinkSync(join(folder, "ptyard/ptyard.js"), join(folder, "bin/ptyard"))
  chmodSync(folder, 0o1777)
  return { PATH: `${folder}/bin:${process.env.PATH}`, HOME: folder, LANG: "C.UTF-8" }
}

const configOf = (folder, name, port) => ({
  name,
  data_dir: join(folder, name),
  bind_addr: "127.0.0.1",
  advertise: { http: "127.0.0.1", rpc: "127.0.0.1", serf: "127.0.0.1" },
  ports: { http: port, rpc: port + 1, serf: port + 2 },
  disable_update_check: true,
  consul: { auto_advertise: false, server_auto_join: false, client_auto_join: false },
  ...(name === "server"
    ? { server: { enabled: true, bootstrap_expect: 1, min_heartbeat_ttl: "4s", heartbeat_grace: "6s" } }
    : {
        plugin: { raw_exec: { config: { enabled: true } } },
        client: {
          enabled: true,
          servers: ["127.0.0.1:4647"],
          network_interface: "lo",
          cpu_total_compute: 4000,
          options: {
            "fingerprint.denylist": "env_aws,env_gce,env_azure,env_digitalocean",
            "driver.allowlist": "raw_exec",
          },
        },
      }),
})

it("shows a job's allocations as one, and follows its work from a client that ends to the other", async () => {
  const folder = tempFolder()
  const env = install(folder)
  const agents = Object.entries({ server: 4646, east: 5646, west: 6646 }).map(([name, port]) => {
    const config = join(folder, `${name}.json`)
    writeFileSync(config, JSON.stringify(configOf(folder, name, port)))
    return startProcess("setpriv", [...asNobody, "nomad", "agent", "-config", config], { env, cwd: folder })
  })
  const nomad = (...args) => execFileSync("nomad", args, { env, encoding: "utf8", stdio: "pipe" })
  const patient = { timeout: 120_000, interval: 1000 }
  await expect.poll(() => nomad("node", "status").match(/ready/g), patient).toHaveLength(2)

  const cli = makeCli({ env })
  const shop = (...args) => cli.run(["--host", "nomad://shop", ...args])
  const nothing = { code: 4, stderr: expect.stringContaining("nothing runs as nomad://") }
  expect(await shop("ls")).toMatchObject(nothing)
  nomad("job", "run", "-detach", join(root, "examples/cluster/shop.nomad.hcl"))
  expect(await shop("wait", "worker", "--ready", "--timeout", "1m")).toMatchObject({ code: 0 })
  expect(await cli.run(["--host", "nomad://sho", "ls"])).toMatchObject(nothing)

  /** The client of each allocation that answers. */
  const places = async () =>
    (await shop("grep", "working on")).stdout.match(/(?<=^nomad:\/\/shop@\w{8}:worker \| working on )\w+/gm)?.sort()
  expect((await places()).join()).toMatch(/^east,(east|west),west$/)
  expect((await shop("send", "*:worker", "é and \x1b~.", "--enter")).code).toBe(0)
  expect(
    (await shop("wait", "worker", "--text", "é and", "--screen", "--json")).stdout.trim().split("\n"),
  ).toHaveLength(3)
  expect(execFileSync("ps", ["-eo", "args"], { encoding: "utf8" })).not.toMatch(/^ptyard daemon \//m)

  const board = await cli.terminal(["--host", "nomad://shop"], { size: { cols: 170, rows: 40 } })
  await board.type("g")
  const shown = async () =>
    (await board.text())
      .match(/(?<=│working on )\w+/g)
      ?.sort()
      .join()
  await expect.poll(shown, patient).toMatch(/^east,(east|west),west$/)
  agents[1].child.kill("SIGKILL")
  await expect.poll(board.text, { ...patient, interval: 200 }).toContain("is gone")
  await expect.poll(shown, patient).toBe("west,west,west")
  await expect.poll(board.text, patient).not.toMatch(/down|gone/)
  expect(await places()).toEqual(["west", "west", "west"])
})
