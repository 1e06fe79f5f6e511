// The system calls that Node lacks, in groups called abilities. Each ability is tried on the running kernel before its
// first use, and fails alone, so each caller needs a fallback.
import { requireAddon } from "../runtime/own-files.ts"
import { type Ability, type C, openC } from "./libc-ability.ts"
import { closeOnExec, type Passing, passing } from "./libc-descriptors.ts"
import { trimHeap } from "./libc-heap.ts"
import { type Memory, memory } from "./libc-memory.ts"
import { commandLines, limits, processes, signalMasks } from "./libc-process.ts"
import { spawning } from "./libc-spawn.ts"
import { terminals } from "./libc-terminal.ts"

const abilities = {
  closeOnExec,
  passing,
  memory,
  terminals,
  limits,
  processes,
  signalMasks,
  commandLines,
  spawning,
  trimHeap,
}

type Name = keyof typeof abilities
type Calls<Of extends Name> = ReturnType<(typeof abilities)[Of]["load"]>

const firstLine = (error: unknown) => (error as Error).message.split("\n", 1).join()

const open = () => {
  try {
    const isKnown = ["linux", "darwin"].includes(process.platform) && ["x64", "arm64"].includes(process.arch)
    return isKnown ? openC(requireAddon("koffi")) : `they are not known for ${process.platform} on ${process.arch}`
  } catch (error) {
    return firstLine(error)
  }
}

let opened: C | string | undefined

/** The C library, or why no system call is available. */
const library = () =>
  process.env.PTYARD_SYSTEM_CALLS === "0" ? "PTYARD_SYSTEM_CALLS=0 turns them off" : (opened ??= open())

/** A trial that finds no descriptor or terminal to spare says nothing of the calls, and is made again at the next use. */
const shortages = ["EMFILE", "ENFILE", "ENOSPC", "ENXIO", "EAGAIN"]

const loaded = new Map<Name, unknown>()

const isNeeded = ({ only }: Ability<unknown>) => only === undefined || only === process.platform

/** An ability's calls, or why they are unavailable. */
const load = <Of extends Name>(name: Of): Calls<Of> | string => {
  if (!isNeeded(abilities[name])) return `${process.platform} has no such calls`
  const c = library()
  if (typeof c === "string") return c
  try {
    if (!loaded.has(name)) loaded.set(name, abilities[name].load(c))
  } catch (error) {
    if (shortages.includes((error as NodeJS.ErrnoException).code ?? "")) return firstLine(error)
    loaded.set(name, firstLine(error))
  }
  return loaded.get(name) as Calls<Of> | string
}

/** An ability's calls. Undefined where koffi cannot load, or where they have failed their trial. */
export const libc = <Of extends Name>(name: Of): Calls<Of> | undefined => {
  const calls = load(name)
  return typeof calls === "string" ? undefined : calls
}

/** What a keeper and its daemon need. The descriptors that are received close on exec. */
export interface Sharing extends Passing, Memory {}

/** The keeper's calls, or why there can be no keeper. */
export const loadSharing = (): Sharing | string => {
  const [setCloseOnExec, descriptors, shared] = [load("closeOnExec"), load("passing"), load("memory")]
  if (typeof setCloseOnExec === "string") return setCloseOnExec
  if (typeof descriptors === "string") return descriptors
  if (typeof shared === "string") return shared
  const receiveDescriptors = (socket: number) => {
    const fds = descriptors.receiveDescriptors(socket)
    for (const fd of fds) setCloseOnExec(fd)
    return fds
  }
  return { ...descriptors, ...shared, receiveDescriptors }
}

/** Tries every ability that this system needs. `unavailable` says why none could be tried. */
export const tryAbilities = () => {
  const c = library()
  const off = Object.entries(abilities).flatMap(([name, ability]) => {
    const why = isNeeded(ability) && load(name as Name)
    return typeof why === "string" ? [{ does: ability.does, loss: ability.loss, why }] : []
  })
  return { unavailable: typeof c === "string" ? c : undefined, off }
}
