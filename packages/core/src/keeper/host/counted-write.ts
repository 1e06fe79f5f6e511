// A write whose count cannot be lost. No signal comes between `sendfile` moving the bytes and storing its new offset, so
// if that offset lies in shared memory, it is right whenever the process is killed.
import { closeSync, constants, ftruncateSync, openSync, writeSync } from "node:fs"
import type { Sharing } from "../../process/libc.ts"
import type { CountedWrite } from "./input-journal.ts"

/** The most bytes to offer in one write. A terminal takes less at once, and the rest is copied in vain. */
const mostBytes = 16 * 1024

/** The file is emptied after about this many pages, and not after each key, whose echo would wait for that. */
const mostPages = 64
const pageBytes = 4096

/** A write by `sendfile`. Undefined where the kernel cannot send a file to a terminal, as on macOS and Linux 5.10. */
export const makeCountedWrite = ({ sendFile, makeMemory }: Sharing): CountedWrite | undefined => {
  if (!sendFile) return undefined
  const file = makeMemory(0)
  let pagesInUse = 0
  const write: CountedWrite = (fd, data, total) => {
    const length = writeSync(file, data, 0, Math.min(data.length, mostBytes), Number(total[0]))
    try {
      return sendFile(fd, file, total, length)
    } finally {
      pagesInUse += Math.ceil(length / pageBytes)
      if (pagesInUse > mostPages) {
        ftruncateSync(file, 0)
        pagesInUse = 0
      }
    }
  }
  return worksOnTerminals(write) ? write : undefined
}

const worksOnTerminals = (write: CountedWrite) => {
  const total = new BigInt64Array(1)
  try {
    const master = openSync("/dev/ptmx", constants.O_RDWR | constants.O_NOCTTY | constants.O_NONBLOCK)
    try {
      return write(master, Buffer.from("x"), total) === 1 && total[0] === 1n
    } finally {
      closeSync(master)
    }
  } catch {
    return false
  }
}
