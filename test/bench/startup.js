// How long commands take to start, beside a Node that does nothing.
import { spawnSync } from "node:child_process"
import { interleave, withPtyard } from "./contenders.js"
import { bareTerminal, bin, median, report } from "./tools.js"

export const startup = (rounds) =>
  withPtyard(async ({ env: given, cli }) => {
    // Extra certificates add the same long time to every Node, which would flatter the ratios.
    const env = { ...given, NODE_EXTRA_CA_CERTS: "" }
    await cli("start", "-n", "shell", "--", "bash", "--norc")
    await cli("exec", "shell", "echo SHOWN")

    const untilExit = (args) => () => {
      const began = performance.now()
      const { status, stderr } = spawnSync(process.execPath, args, { env })
      if (status !== 0) throw new Error(`${args.join(" ")}: ${stderr}`)
      return performance.now() - began
    }
    const untilShown = (args, text, leave) => async () => {
      const began = performance.now()
      const terminal = bareTerminal([process.execPath, bin, ...args], { env })
      await terminal.answer("", text)
      const took = performance.now() - began
      terminal.type(leave)
      await terminal.exited
      return took
    }

    const commands = [
      ["`ls`", 3, untilExit([bin, "ls"])],
      ["`exec`", 3, untilExit([bin, "exec", "shell", "true"])],
      ["`screen`", 3, untilExit([bin, "screen", "shell"])],
      ["`wait`", 3, untilExit([bin, "wait", "shell", "--screen", "--text", "SHOWN"])],
      ["`capture -- true`", 8, untilExit([bin, "capture", "--", "true"])],
      ["`attach`, until the screen shows", 6, untilShown(["attach", "shell"], "SHOWN", "\x1c")],
      ["The dashboard's first frame", 10, untilShown([], "shell", "q")],
    ]
    const measures = {
      node: untilExit(["-e", "0"]),
      ...Object.fromEntries(commands.map(([name, , run]) => [name, run])),
    }
    // The first run of a command writes its cache of compiled code.
    await interleave(1, measures)
    const times = await interleave(rounds * 4, measures)
    for (const [name, limit] of commands) {
      const measure = `${name}, beside \`node -e 0\``
      report({ measure, unit: "ms", ptyard: median(times[name]), rival: median(times.node), target: `${limit}×` })
    }
  })
