// Hosts to reach through real ssh: each is a loopback port, a real sshd for every connection, and a daemon of its own.
// Keys, configs and known hosts are all in a temporary folder. It is plain JavaScript, for a benchmark to use too.
import { execFileSync, spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { createServer } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"

const bin = join(import.meta.dirname, "../../packages/cli/dist/ptyard.js")
const find = (name) => spawnSync("sh", ["-c", 'PATH=$PATH:/usr/sbin; command -v "$0"', name]).stdout.toString().trim()
const [ssh, sshd] = [find("ssh"), find("sshd")]

export const hasSshd = Boolean(ssh && sshd)

const script = (path, body) => writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 })

/** Passes bytes and their end on, each after `delay` milliseconds. */
const relay = (from, to, delay, isFrozen) => {
  const later = (act) => (isFrozen() ? undefined : delay > 0 ? setTimeout(act, delay) : act())
  from.on("data", (data) => later(() => to.write(data))).on("end", () => later(() => to.end()))
  for (const side of [from, to]) side.on("error", () => {})
}

const makeHost = (root, name, roundTrip, onPort) => {
  const home = join(root, name)
  mkdirSync(join(home, "bin"), { recursive: true })
  const program = join(home, "bin/ptyard")
  script(program, `exec "${process.execPath}" "${bin}" "$@"`)
  // This stands for a login: sshd takes the home folder from the user database, whatever HOME says.
  script(
    join(home, "login"),
    'cd; [ ! -e profile ] || . ./profile; PATH=$HOME/bin:$BASE; eval "exec $SSH_ORIGINAL_COMMAND"',
  )
  const state = join(home, "state")
  const config = join(home, "sshd_config")
  writeFileSync(
    config,
    `HostKey ${root}/host_key
     AuthorizedKeysFile ${root}/user_key.pub
     AuthenticationMethods publickey
     StrictModes no
     UsePAM no
     PermitUserRC no
     SetEnv HOME=${home} PTYARD_HOME=${state} WHERE=${name} BASE=/usr/bin:/bin
     ForceCommand ${home}/login\n`,
  )

  const connections = new Set()
  let frozen = "nothing"
  const server = createServer({ noDelay: true }, (socket) => {
    const child = spawn(sshd, ["-i", "-f", config, "-E", join(home, "sshd.log")], { stdio: ["pipe", "pipe", "ignore"] })
    const connection = { socket, ended: once(child, "exit") }
    connections.add(connection)
    relay(socket, child.stdin, roundTrip / 2, () => frozen === "all")
    relay(child.stdout, socket, roundTrip / 2, () => frozen !== "nothing")
    socket.on("close", () => setTimeout(() => child.stdin.end(), roundTrip))
    child.on("exit", () => connections.delete(connection))
  })
  const cut = () =>
    Promise.all(
      Array.from(connections, ({ socket, ended }) => {
        socket.destroy()
        return ended
      }),
    )

  return {
    home,
    /** The PTYARD_HOME of the host's daemon. */
    state,
    /** The path of the host's `ptyard`. */
    program,
    connections: () => connections.size,
    /** Ends every connection abruptly. */
    cut,
    /** From now on no byte passes, or with `"replies"` none comes back, and nothing closes. */
    freeze: (what = "all") => {
      frozen = what
    },
    /** Cuts the connections and closes the port. */
    down: () => {
      server.close()
      return cut()
    },
    up: async () => {
      frozen = "nothing"
      await once(server.listen(0, "127.0.0.1"), "listening")
      onPort(server.address().port)
    },
  }
}

/** `env` makes a command's `ssh` use these hosts' config, in which any other name leads nowhere. */
export const startHosts = async (names, { roundTrip = 0, settings = "" } = {}) => {
  // Run by root, Debian's sshd needs this empty folder, which only its service would make.
  if (process.platform === "linux" && process.getuid() === 0 && !existsSync("/run/sshd"))
    mkdirSync("/run/sshd", { recursive: true })
  const root = realpathSync(mkdtempSync(join(tmpdir(), "ptyard-ssh-")))
  for (const key of ["host_key", "user_key"])
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(root, key)])
  writeFileSync(join(root, "known_hosts"), `test-host ${readFileSync(join(root, "host_key.pub"))}`)

  const config = join(root, "ssh_config")
  const ports = new Map()
  const onPort = (name) => (port) => {
    ports.set(name, port)
    writeFileSync(
      config,
      `${Array.from(ports, ([host, at]) => `Host ${host}\nPort ${at}\nProxyCommand none\n`).join("")}
       Host *
       ${settings}
       HostName 127.0.0.1
       ProxyCommand false
       HostKeyAlias test-host
       UserKnownHostsFile ${root}/known_hosts
       GlobalKnownHostsFile /dev/null
       StrictHostKeyChecking yes
       IdentityFile ${root}/user_key
       IdentitiesOnly yes
       IdentityAgent none\n`,
    )
  }
  const hosts = Object.fromEntries(names.map((name) => [name, makeHost(root, name, roundTrip, onPort(name))]))
  for (const host of Object.values(hosts)) await host.up()
  mkdirSync(join(root, "path"))
  script(join(root, "path/ssh"), `exec "${ssh}" -F "${config}" "$@"`)

  return {
    hosts,
    root,
    /** An ssh command line for these hosts. */
    ssh: [ssh, "-F", config],
    env: { PATH: `${join(root, "path")}:${process.env.PATH}` },
    stop: async () => {
      await Promise.all(
        Object.values(hosts).map(async ({ down, state }) => {
          await down()
          if (!existsSync(state)) return
          const env = { ...process.env, PTYARD_HOME: state }
          await once(spawn(process.execPath, [bin, "daemon", "stop"], { env, stdio: "ignore" }), "exit")
        }),
      )
      rmSync(root, { recursive: true, force: true, maxRetries: 3 })
    },
  }
}
