// Real servers that put themselves in the background. Each keeps its files, and its socket, in `folder`.
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished } from "vitest"
import { hasProgram, isAlive } from "./system.ts"

const nginx = (folder) => {
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((each) => `${each}_temp_path ${folder}/tmp;`)
  const http = `http { access_log off; ${paths.join(" ")} server { listen unix:${folder}/nginx.sock; } }`
  writeFileSync(join(folder, "nginx.conf"), `pid ${folder}/nginx.pid; events {} ${http}`)
  return `/usr/sbin/nginx -e ${folder}/nginx.log -c ${folder}/nginx.conf`
}

/** A terminal that closes too soon hangs up on a server before it has detached, so each line waits for the pid. */
const installed = (servers) =>
  servers
    .filter(({ name, program = name }) => hasProgram(program))
    .map(({ name, start }) => ({
      name,
      start: (folder) => `${start(folder)}; until [ -s ${folder}/${name}.pid ]; do sleep 0.02; done`,
    }))

/** `start(folder)` is a shell line that starts the server, after which `folder/NAME.pid` has its pid. */
export const ownServers = installed([
  {
    name: "redis-server",
    start: (folder) =>
      `redis-server --daemonize yes --port 0 --unixsocket ${folder}/redis.sock --save '' --pidfile ${folder}/redis-server.pid`,
  },
  { name: "nginx", program: "/usr/sbin/nginx", start: nginx },
  {
    name: "setsid",
    start: (folder) => `setsid -f env -i /bin/sh -c 'echo $$ > ${folder}/setsid.pid; exec sleep 600' >/dev/null 2>&1`,
  },
])

/** For a multiplexer, the pid is that of the work in its pane. */
const work = (folder, name) => `sh -c 'echo $$ > ${folder}/${name}.pid; exec sleep 600'`

export const sharedServers = installed([
  { name: "tmux", start: (folder) => `tmux -f /dev/null -S ${folder}/tmux.sock new -d ${work(folder, "tmux")}` },
  {
    name: "screen",
    start: (folder) => `SCREENDIR=${folder}/screens screen -c /dev/null -dm ${work(folder, "screen")}`,
  },
  {
    name: "ssh-agent",
    start: (folder) => `eval $(ssh-agent -s -a ${folder}/agent.sock); echo $SSH_AGENT_PID > ${folder}/ssh-agent.pid`,
  },
  {
    name: "gpg-agent",
    start: (folder) =>
      `gpg-agent --homedir ${folder} --daemon; pgrep -f '^gpg-agent --homedir ${folder}' > ${folder}/gpg-agent.pid`,
  },
])

/** Waits for `folder/NAME.pid`. That process is ended with the test, whatever the code under test has done. */
export const pidIn = async (folder, name) => {
  const path = join(folder, `${name}.pid`)
  const read = () => (existsSync(path) ? Number(readFileSync(path, "utf8")) : 0)
  await expect.poll(read).toBeGreaterThan(0)
  const pid = read()
  onTestFinished(async () => {
    if (isAlive(pid)) process.kill(pid, "SIGTERM")
    await expect.poll(() => isAlive(pid)).toBe(false)
  })
  return pid
}
