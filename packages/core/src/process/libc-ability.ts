// What the files that bind system calls share. libc.ts lists their abilities, and loads them.
import { getSystemErrorName } from "node:util"

type Koffi = typeof import("koffi")

/** The C library of this process. */
export interface C {
  readonly koffi: Koffi
  readonly func: ReturnType<Koffi["load"]>["func"]
  /** Gives a call's result. If that is negative, throws an error whose `code` names errno. */
  readonly checked: (name: string, result: number) => number
}

/** A group of system calls that is used or done without as a whole. */
export interface Ability<Calls> {
  /** What the calls do, and what is lost without them, for `ptyard doctor`. */
  readonly does: string
  readonly loss: string
  /** The only system that needs the calls. Default: both. */
  readonly only?: "linux" | "darwin"
  /** Binds the calls, and tries them on the running kernel. Throws if they are missing, or give a wrong answer. */
  readonly load: (c: C) => Calls
}

export const openC = (koffi: Koffi): C => {
  const library = koffi.load(null)
  return {
    koffi,
    func: library.func.bind(library),
    checked: (name, result) => {
      if (result >= 0) return result
      const code = getSystemErrorName(-koffi.errno())
      throw Object.assign(new Error(`${name} failed with ${code}`), { code })
    },
  }
}

/** One step of an ability's trial. */
export const verify = (call: string, isRight: boolean): void => {
  if (!isRight) throw new Error(`${call} gave a wrong answer`)
}
