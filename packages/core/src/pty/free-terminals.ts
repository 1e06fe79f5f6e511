import { readdirSync } from "node:fs"
import { kernelFile } from "../process/platform.ts"
import { outputOf } from "../process/tool.ts"

/** How many more terminals the machine can open, or NaN if it does not say, and the sysctl that sets their number. */
export const freeTerminals = async (): Promise<{ readonly free: number; readonly sysctl: string }> => {
  if (process.platform !== "darwin") {
    const count = (name: string) => Number.parseInt(kernelFile(`/proc/sys/kernel/pty/${name}`))
    return { free: count("max") - count("nr"), sysctl: "kernel.pty.max" }
  }
  const sysctl = "kern.tty.ptmx_max"
  const max = Number.parseInt(await outputOf("sysctl", ["-n", sysctl]).catch(() => ""))
  // XNU has a device with three digits for each open terminal. The old devices, such as ttys0, are always there.
  return { free: max - readdirSync("/dev").filter((name) => /^ttys\d{3}$/.test(name)).length, sysctl }
}
