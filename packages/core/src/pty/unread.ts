import * as Effect from "effect/Effect"
import { closeSync, constants, openSync } from "node:fs"
import type { SocketConstructorOpts } from "node:net"
import { setImmediate } from "node:timers/promises"
import { ReadStream } from "node:tty"

/**
 * Whether a terminal has input ready for its program. This is for where libc cannot be called. Node has neither
 * `poll` nor FIONREAD, but a stream with no room to read into fails with ENOBUFS when there is something to read, and
 * takes none of it.
 */
export const hasUnreadInput = (slavePath: string): Effect.Effect<boolean> =>
  Effect.tryPromise(async () => {
    const fd = openSync(slavePath, constants.O_RDONLY | constants.O_NOCTTY | constants.O_NONBLOCK)
    const options: SocketConstructorOpts = { onread: { buffer: new Uint8Array(0), callback: () => true } }
    let stream: ReadStream | undefined
    try {
      stream = new ReadStream(fd, options)
    } finally {
      // libuv opens the terminal again when it can, and then closes only its own descriptor.
      if (Object(stream)._handle?.fd !== fd) closeSync(fd)
    }
    stream.on("error", () => {}).resume()
    // Between two turns of the event loop lies one poll.
    await setImmediate()
    await setImmediate()
    const unread = Object(stream.errored).code === "ENOBUFS"
    stream.destroy()
    return unread
  }).pipe(Effect.orElseSucceed(() => false))
