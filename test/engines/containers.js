// What the tests of Docker and Kubernetes share: a machine that their servers cannot change, images, and expectations.
import { execFileSync } from "node:child_process"
import { createHash } from "node:crypto"
import { chmodSync, cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { homedir } from "node:os"
import { basename, join } from "node:path"
import { expect, onTestFailed } from "vitest"
import { startProcess } from "../support/cli.ts"
import { isOffline } from "../support/offline.js"

export const root = join(import.meta.dirname, "../..")

export const patient = { timeout: 120_000, interval: 500 }

/** A new folder in the temporary home, which `runOffline` removes once every process and mount has gone. */
export const stateFolder = (name) => {
  const folder = join(homedir(), name)
  mkdirSync(folder, { recursive: true })
  return folder
}

/** Runs a program that must succeed, and gives its stdout. */
export const output = (program, args, options = {}) =>
  execFileSync(program, args, { encoding: "utf8", stdio: "pipe", ...options }).trim()

/** Makes a mount read-only, in this namespace alone. */
export const makeReadOnly = (path) => output("mount", ["-o", "remount,bind,ro", path])

/**
 * Changes the mounts of this namespace, so that an engine finds no socket of the machine's, and keeps its files in the
 * temporary home. The cgroups become read-only, so every container stays within the limits of the test itself.
 */
export const confine = () => {
  if (!isOffline() || !basename(homedir()).startsWith("ptyard-offline-"))
    throw new Error("an engine must run in namespaces of its own; use npm run test:engines")
  for (const path of ["/run", "/var/lib", "/var/log", "/var/tmp", "/var/cache", "/dev/shm"])
    output("mount", ["--no-mtab", "--bind", stateFolder(`machine${path}`), path])
  for (const path of ["/var/tmp", "/dev/shm"]) chmodSync(path, 0o1777)
  const cgroups = output("findmnt", ["--noheadings", "--list", "--output=TARGET", "--types=cgroup,cgroup2"])
  for (const path of cgroups.split("\n")) makeReadOnly(path)
}

/** Starts a server for the length of the test. If the test fails, the end of the server's log is printed. */
export const serve = (program, args, options = {}) => {
  // A pipe would fill, and hold up the server, while the test waits in `output`.
  const log = join(stateFolder("logs"), program)
  onTestFailed(() => console.error(`== ${program}\n${readFileSync(log, "utf8").slice(-4000)}`))
  return startProcess("sh", ["-c", 'exec "$@" >"$0" 2>&1', log, program, ...args], options)
}

const writeLayer = (file) => {
  const files = stateFolder("layer")
  const copy = (from, to) => cpSync(from, join(files, to), { recursive: true, dereference: true })
  const programs = [process.execPath, "/bin/sh", "/bin/sleep", "/bin/stty", "/bin/cat", "/usr/bin/env"]
  const addons = output("find", ["-L", join(root, "node_modules/node-pty"), "-path", `*linux-${process.arch}/*.node`])
  for (const program of programs) copy(program, `usr/bin/${basename(program)}`)
  for (const library of new Set(output("ldd", [...programs, ...addons.split("\n")]).match(/\/\S+(?= \(0x)/g)))
    copy(library, library)
  copy(join(root, "packages/cli/dist"), "opt/ptyard")
  copy(join(root, "node_modules/node-pty"), "opt/node_modules/node-pty")
  copy(join(root, "examples/dev-stack"), "shop")
  symlinkSync("/opt/ptyard/ptyard.js", join(files, "usr/bin/ptyard"))
  symlinkSync("usr/bin", join(files, "bin"))
  for (const folder of ["tmp", "root", "etc"]) mkdirSync(join(files, folder))
  output("tar", ["-cf", file, "--owner=0", "--group=0", "-C", files, "."])
  rmSync(files, { recursive: true })
}

/**
 * Writes an archive as `docker save` does, and gives its path. The image `shop` runs examples/dev-stack, as the
 * Dockerfile's does. The image `idle` only sleeps, and has no ptyard on its PATH.
 */
export const buildImages = () => {
  const folder = stateFolder("images")
  writeLayer(join(folder, "layer.tar"))
  const digest = createHash("sha256")
    .update(readFileSync(join(folder, "layer.tar")))
    .digest("hex")
  const images = {
    shop: { Cmd: ["ptyard", "up", "--plain"], WorkingDir: "/shop", Env: ["PATH=/usr/bin", "HOME=/root"] },
    idle: { Cmd: ["/bin/sleep", "infinity"], Env: ["PATH=/nowhere"], StopSignal: "SIGKILL" },
  }
  const platform = { os: "linux", architecture: process.arch.replace("x64", "amd64") }
  const rootfs = { type: "layers", diff_ids: [`sha256:${digest}`] }
  const manifest = Object.entries(images).map(([name, config]) => {
    writeFileSync(join(folder, `${name}.json`), JSON.stringify({ ...platform, config, rootfs }))
    return { Config: `${name}.json`, RepoTags: [`docker.io/library/${name}:latest`], Layers: ["layer.tar"] }
  })
  writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest))
  output("tar", ["-cf", `${folder}.tar`, "-C", folder, "manifest.json", "layer.tar", "shop.json", "idle.json"])
  return `${folder}.tar`
}

/**
 * Expectations of `ptyard --host HOST ls`. They are tried again, because containers start slowly, and because on a busy
 * machine a listing rightly gives up on a slow host.
 */
export const listings = (cli) => {
  const ls = (host, env) => cli.run(["--host", host, "ls", "--json"], { env })
  const hostsOf = async (host, env) => {
    const { code, stdout, stderr } = await ls(host, env)
    return code === 0 ? [...new Set(JSON.parse(stdout).map((info) => info.host))].sort() : stderr
  }
  return {
    reaches: (host, hosts, env = {}) => expect.poll(() => hostsOf(host, env), patient).toEqual(hosts),
    fails: (host, why, env = {}) =>
      expect.poll(() => ls(host, env), patient).toMatchObject({ code: 4, stderr: expect.stringMatching(why) }),
  }
}

/** Starts a daemon and a shell on a host, attaches to the shell, and runs a command in it. */
export const expectShell = async (cli, host) => {
  await cli.ok("--host", host, "start", "-n", "sh", "--", "sh")
  const terminal = await cli.terminal(["--host", host, "attach", "sh"])
  await terminal.shows("#")
  await terminal.type("echo é$((6 * 7))\r")
  await terminal.shows("é42")
  const count = `node -e 'for (let n = 1; n <= 500; n++) console.log("é" + n); process.exitCode = 7'`
  const lines = Array.from({ length: 500 }, (_, at) => `é${at + 1}`)
  const { code, stdout, stderr } = await cli.run(["--host", host, "exec", "sh", count])
  expect([code, stdout.match(/é\d+$/gm)], stderr).toEqual([7, lines])
}
