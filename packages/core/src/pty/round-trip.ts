// Whether terminals work on this runtime. Bun, for one, loads the addon and forks, but then reads no output.
import { closeSync } from "node:fs"
import { runtimeName } from "../process/platform.ts"
import { afterSilence } from "../runtime/silence.ts"
import * as native from "./native.ts"
import { openPty } from "./pty.ts"

/** The echo takes about a millisecond. The rest is for a very busy machine. */
const patienceMs = 3000

/** Types a key into a terminal that has no program, and says whether the kernel's echo is read as a session's output is. */
const echoes = ({ master, slave, pty: slavePath }: native.PtyPair) =>
  new Promise<boolean>((resolve) => {
    const finish = (hasEchoed: boolean) => {
      cancel()
      pty.close()
      resolve(hasEchoed)
    }
    const onRead = () => {
      setImmediate(finish, true)
      return false
    }
    const pty = openPty(master, slavePath, { window: Buffer.alloc(16), onRead, onInputProgress: () => {} })
    const cancel = afterSilence(patienceMs, () => finish(false))
    // Later, so that the reader first finds the terminal empty, as it does in a session.
    setImmediate(() => pty.write(Buffer.from("x")))
  }).finally(() => closeSync(slave))

/** The check that has passed, or is under way. */
let check: Promise<boolean> | undefined

/**
 * Why this runtime cannot host sessions, or undefined if it can. Rejects if there is no terminal or descriptor for the check,
 * which says nothing about the runtime.
 */
export const checkTerminals = async (): Promise<string | undefined> => {
  if (native.unsupported) return native.unsupported
  let hasPassed = false
  try {
    hasPassed = await (check ??= echoes(native.open()))
  } finally {
    if (!hasPassed) check = undefined
  }
  return hasPassed ? undefined : `terminals do not work on ${runtimeName()}, which read no output from one in a check`
}
