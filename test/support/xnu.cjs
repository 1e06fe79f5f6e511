// Gives a Node on Linux some of the behaviour of macOS, as Apple's sources have it.
const childProcess = require("node:child_process")
const fs = require("node:fs")
const { createRequire, syncBuiltinESMExports } = require("node:module")
const { constants } = require("node:os")

const koffi = createRequire(`${__dirname}/../../packages/core/package.json`)("koffi")

/** Replaces C functions by name. Each replacement gets a function that binds the real one, and gives its stand-in. */
exports.replaceCalls = (replacements) => {
  const { load } = koffi
  koffi.load = (path) => {
    const library = load(path)
    const func = (...args) => {
      const name = /(\w+)(?:\(|$)/.exec(args[0])[1]
      if (!replacements[name]) return library.func(...args)
      // The signature must parse, even where Linux has no such function.
      if (args.length === 1) koffi.proto(args[0].replace(name, `${name}_${Math.random().toString(36).slice(2)}`))
      return replacements[name](() => library.func(...args))
    }
    return { func }
  }
}

const failWith = (code) => {
  koffi.errno(constants.errno[code])
  return -1
}

exports.missing = () => {
  throw new Error("Cannot find function in shared library")
}

/** `ptyioctl` in tty_dev.c refuses a master whose slave was never opened. This refuses every master. */
exports.tcgetattr = (bind) => {
  const real = bind()
  return (fd, termios) =>
    fs.readlinkSync(`/proc/self/fd/${fd}`).endsWith("ptmx") ? failWith("ENOTTY") : real(fd, termios)
}

/** `unp_externalize` in uipc_usrreq.c drops all the descriptors of a message if `isFull()`. The message's byte stays. */
exports.recvmsg = (isFull) => (bind) => {
  const real = bind()
  let hasStrayByte = false
  return (socket, message, flags) => {
    if (hasStrayByte) {
      hasStrayByte = false
      return 1
    }
    if (!isFull()) return real(socket, message, flags)
    real(socket, { ...message, control: null, controlLength: 0 }, flags)
    hasStrayByte = true
    return failWith("EMSGSIZE")
  }
}

const int = (value) => Buffer.from(Int32Array.of(value).buffer)

/** The answers of kern_sysctl.c, made from /proc. */
const sysctlAnswers = {
  "1,8": () => int(1024 * 1024),
  "1,49": (pid) => {
    const [program, strings] = [fs.readlinkSync(`/proc/${pid}/exe`), fs.readFileSync(`/proc/${pid}/cmdline`)]
    const environment = fs.readFileSync(`/proc/${pid}/environ`)
    const count = Number(
      /\bARGC=(\d+)/.exec(environment)?.[1] ?? strings.toString().replace(/\0+$/, "").split("\0").length,
    )
    return Buffer.concat([int(count), Buffer.from(`${program}\0\0\0`), strings, environment])
  },
  "1,14,1": (pid) => {
    const status = fs.readFileSync(`/proc/${pid}/status`, "utf8")
    const mask = (name) => Number.parseInt(new RegExp(`${name}:\\s+\\w*(\\w{8})`).exec(status)[1], 16)
    const kinfo = Buffer.alloc(648)
    kinfo.writeInt32LE(pid, 40)
    kinfo.writeUInt32LE(mask("SigIgn"), 232)
    kinfo.writeUInt32LE(mask("SigCgt"), 236)
    return kinfo
  },
}

/** Linux forgets how many arguments a process with a title had, so such a process says that in `ARGC`. */
exports.sysctl = () => (name, _length, into, size) => {
  try {
    const answer = (sysctlAnswers[name.join()] ?? sysctlAnswers[name.slice(0, -1).join()])(name.at(-1))
    size[0] = BigInt(answer.copy(into))
    return 0
  } catch {
    return failWith("EINVAL")
  }
}

/** Has `ps` show the state E, as that of macOS does during an exit, for a process whose first argument is `(exiting)`. */
exports.showExits = () => {
  const { spawn } = childProcess
  const script = String.raw`ps "$@" | sed -E '/ [0-9]{4} \(exiting\) /s/^(( *[^ ]+){6})/\1E/'`
  childProcess.spawn = (command, args, options) =>
    command === "ps" ? spawn("sh", ["-c", script, "ps", ...args], options) : spawn(command, args, options)
  syncBuiltinESMExports()
}

exports.pretendMac = () => Object.defineProperty(process, "platform", { value: "darwin" })
