// The real docker and Compose commands, with podman as the engine behind them.
import { chownSync, mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { makeCli } from "../support/cli.ts"
import { buildImages, confine, expectShell, listings, output, patient, serve, stateFolder } from "./containers.js"

confine()

const home = "/run/podman-user"
const socket = `${home}/podman.sock`
const env = { ...process.env, PATH: `${process.env.ENGINE_BIN}:${process.env.PATH}`, DOCKER_HOST: `unix://${socket}` }
const docker = (...args) => output("docker", args, { env })

const containersConf = `
[containers]
netns = "none"
default_sysctls = []
log_driver = "k8s-file"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
`

const asNobody = ["--reuid=65534", "--regid=65534", "--clear-groups"]
const podmanEnv = [
  "PATH=/usr/bin:/usr/sbin",
  `CONTAINERS_CONF=${home}/containers.conf`,
  ...["HOME", "XDG_RUNTIME_DIR", "TMPDIR"].map((name) => `${name}=${home}`),
]

/** The arguments of `setpriv` that run podman as the user nobody, who needs no cgroups. */
const podman = [...asNobody, "env", "-i", `--chdir=${home}`, ...podmanEnv, "podman", "--storage-driver=overlay"]

const startPodman = async () => {
  mkdirSync(home)
  chownSync(home, 65534, 65534)
  writeFileSync(`${home}/containers.conf`, containersConf)
  serve("setpriv", [...podman, "system", "service", "--time=0", env.DOCKER_HOST])
  const images = buildImages()
  await expect.poll(() => docker("ps", "--quiet"), patient).toBe("")
  docker("load", "--input", images)
}

const run = (name, image) => docker("run", "--detach", "--pull=never", "--network=none", `--name=${name}`, image)

/** Runs Compose on a project that has one service, `web`. */
const compose = (project, web, ...args) => {
  const file = join(stateFolder(project), "compose.yaml")
  writeFileSync(file, JSON.stringify({ services: { web: { pull_policy: "never", network_mode: "none", ...web } } }))
  output("docker-compose", ["--file", file, ...args], { env })
}

it("reaches containers by name, by id and by Compose's labels, and no container that only sounds alike", async () => {
  await startPodman()
  const cli = makeCli({ env })
  const { reaches, fails } = listings(cli)

  const id = run("postgres-15", "shop")
  for (const name of ["postgres-15", id, id.slice(0, 12)]) await reaches(`docker://${name}`, ["docker://postgres-15"])
  await fails("docker://postgres", /nothing runs as docker:\/\/postgres/)
  await expectShell(cli, "docker://postgres-15")
  docker("kill", "postgres-15")
  await fails("docker://postgres-15", /nothing runs/)

  const replicas = ["docker://shop-web-1", "docker://shop-web-2"]
  compose("shop", { image: "shop", scale: 2 }, "up", "--detach")
  compose("shop", { image: "idle" }, "run", "--detach", "--no-TTY", "web")
  run("shop-web-3", "idle")
  for (const name of ["web", "shop-web"]) await reaches(`docker://${name}`, replicas)

  compose("blog", { image: "idle", container_name: "journal" }, "up", "--detach")
  await fails("docker://web", /say which: docker:\/\/blog-web, docker:\/\/shop-web/)
  await fails("docker://blog-web", /docker:\/\/journal is down.*install ptyard and Node there/)

  // Podman's own command, under the name docker, prints labels in another form.
  const shim = stateFolder("shim")
  writeFileSync(join(shim, "docker"), `#!/bin/sh\nexec setpriv ${podman.join(" ")} "$@"\n`, { mode: 0o755 })
  await reaches("docker://shop-web", replicas, { PATH: `${shim}:${process.env.PATH}` })
})
