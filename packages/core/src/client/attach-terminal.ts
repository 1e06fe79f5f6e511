import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { InvalidRequest, Unreachable } from "../domain/errors.ts"
import type { ExitStatus, Info } from "../domain/info.ts"
import type { AttachMessage } from "../domain/output.ts"
import { type LookupError, Sessions } from "../domain/sessions.ts"
import { type DetachKey, makeDetachScanner, parseDetachKey } from "../terminal/input/detach-key.ts"
import { makeModeTracker } from "../terminal/viewer/mode-tracker.ts"
import { printable } from "../text/printable.ts"
import { unconfirmedKeys } from "../typing/typist.ts"
import { afterEvent, type Notifier } from "./notifier.ts"
import { askColors, type ColorReader, makeColorReader } from "./own-colors.ts"
import { renewRawMode, listen, rawMode, terminalSize } from "./own-terminal.ts"
import { openTerminalLink } from "./terminal-link.ts"

export interface AttachOptions {
  readonly id: string
  /** Default: `C-\`. */
  readonly detachKey?: DetachKey | string | undefined
  readonly readOnly?: boolean | undefined
  /** Further keys that end the attachment. Unlike the detach key, they are left for the terminal's next reader. */
  readonly otherKeys?: ReadonlyArray<DetachKey> | undefined
  /** Tells of other sessions that need a person. */
  readonly notifier?: Notifier | undefined
  /** The caller has asked the terminal for its colours, and this reads the answers. */
  readonly colorReader?: ColorReader | undefined
  /** Let no program erase the terminal's own history. */
  readonly keepHistory?: boolean | undefined
}

/** Why the terminal came back. `exit` is that of the last run that ended meanwhile. */
interface AttachResult {
  readonly reason: "detached" | "ended"
  readonly exit: ExitStatus | undefined
  /** What the person should be told once the terminal is theirs again. */
  readonly warning: string | undefined
}

/** Erases the screen in two steps, because tmux moves a screen that is erased in a single step into its history. */
const eraseScreen = "\x1b[2H\x1b[J\x1b[H\x1b[K"

const withoutHistoryErase = (data: Uint8Array): Uint8Array =>
  Buffer.from(
    Buffer.from(data)
      .toString("latin1")
      .replace(/\x1b\[\??3J/g, ""),
    "latin1",
  )

/** Hands this process's terminal to a session until the detach key or the session's end, then puts it back. */
export const attachTerminal = Effect.fnUntraced(function* (options: AttachOptions) {
  const { stdin, stdout } = process
  const { otherKeys = [], notifier } = options
  const sessions = yield* Sessions
  const { id, name } = yield* sessions.get({ id: options.id })
  const refuse = (message: string) => new InvalidRequest({ message })
  const key = typeof options.detachKey === "object" ? options.detachKey : parseDetachKey(options.detachKey)
  if (!key) return yield* refuse(`unknown detach key "${options.detachKey}"; name one such as C-a`)
  if (id === process.env.PTYARD_SESSION) return yield* refuse(`cannot attach "${name}" to itself`)
  if (!stdin.isTTY || !stdout.isTTY) {
    return yield* refuse("attaching needs a terminal; from a script, use send, keys, screen or logs")
  }

  const tracker = makeModeTracker()
  const show = (data: Uint8Array | string) => {
    stdout.write(data)
    if (typeof data !== "string") tracker.push(data)
  }
  const size = () => (options.readOnly ? undefined : terminalSize())
  const detached = yield* Deferred.make<void>()
  const detach = () => {
    Deferred.doneUnsafe(detached, Effect.void)
  }
  // A terminal that was closed fails every read and write.
  yield* Effect.all([listen(stdin, "error", detach), listen(stdin, "end", detach), listen(stdout, "error", detach)])
  yield* rawMode
  const colorReader = options.readOnly ? undefined : (options.colorReader ?? makeColorReader())
  if (colorReader && !options.colorReader) yield* askColors(colorReader)
  yield* Effect.addFinalizer(() => Effect.sync(() => show(tracker.restore())))

  const scanner = makeDetachScanner(key, otherKeys)

  /** ptyard's own notices, which are held until the program's output is between two escape sequences. */
  let pendingNotices = ""
  const flushNotices = () => {
    if (pendingNotices === "" || !tracker.isBetween()) return
    stdout.write(pendingNotices)
    pendingNotices = ""
  }
  const onLost = (message: string) => {
    pendingNotices += `\x07\r\n\x1b[7m[ptyard: ${printable(message)}]\x1b[27m\r\n`
    flushNotices()
  }
  if (notifier) {
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        pendingNotices += notifier.leave()
        if (pendingNotices !== "") stdout.write(pendingNotices)
      }),
    )
    const tell = (all: ReadonlyArray<Info>) =>
      Effect.sync(() => {
        pendingNotices += notifier.see(all, id, tracker.title() || name)
        flushNotices()
      })
    const lists = Stream.mapAccum(
      sessions.events({ listed: true }),
      (): ReadonlyArray<Info> => [],
      (all, event) => {
        const next = afterEvent(all, event)
        return [next, [next]]
      },
    )
    yield* Effect.forkScoped(Effect.ignore(Stream.runForEach(lists, tell)))
  }

  if (colorReader) {
    const share = Effect.flatMap(colorReader.awaitColors, (colors) => sessions.update({ id, colors }))
    yield* Effect.forkScoped(Effect.ignore(share))
  }

  let exit: ExitStatus | undefined
  const display = (message: AttachMessage) => {
    if (message._tag === "Exit") exit = { exitCode: message.exitCode, signal: message.signal }
    // What the terminal showed before is scrolled into its history, not erased.
    if (message._tag === "Snapshot") show(`${message.gap ? tracker.restore() : "\n".repeat(stdout.rows)}${eraseScreen}`)
    if (message._tag !== "Exit") show(options.keepHistory ? withoutHistoryErase(message.data) : message.data)
    flushNotices()
  }

  /**
   * Joins the terminal to a link, until the detach key, the session's end, or this process's resumption after being
   * suspended.
   */
  const relay = Effect.fnUntraced(function* (history: number | undefined) {
    const sshAgent = options.readOnly ? undefined : process.env.SSH_AUTH_SOCK
    const within = process.env.PTYARD_SESSION
    const link = yield* openTerminalLink(sessions, { id, size: size(), history, within, sshAgent })
    const continued = yield* Deferred.make<void>()

    const onKeys = (data: Buffer | string) => {
      // `data` is a string if Ink has set an encoding.
      const bytes = typeof data === "string" ? Buffer.from(data) : data
      const keys = colorReader?.keysIn(bytes) ?? bytes
      if (Deferred.isDoneUnsafe(detached)) return
      const scanned = scanner.push(keys)
      if (!options.readOnly) link.type(scanned.before)
      if (!scanned.detached) return
      // What follows the key belongs to the terminal's next reader.
      stdin.pause().unshift(scanned.after)
      detach()
    }
    const onResize = () => {
      const next = size()
      if (next) link.resize(next)
    }
    // While this process was suspended, the shell had the terminal and set its own modes.
    const onContinued = () => {
      renewRawMode()
      stdin.pause()
      Deferred.doneUnsafe(continued, Effect.void)
    }
    yield* listen(stdin, "data", onKeys)
    yield* listen(stdout, "resize", onResize)
    yield* listen(process, "SIGCONT", onContinued)
    stdin.ref().resume()
    // Input that flows with no listener is lost, and `askColors` may still need to read answers from it.
    yield* Effect.addFinalizer(() => Effect.sync(() => stdin.pause()))

    // What was typed before still arrives, unless the program has stopped reading or the daemon is away.
    const settle = Effect.timeoutOption(link.settled, "1 second")
    const reason = yield* Effect.raceAllFirst([
      Effect.as(link.watch(display, onLost), "ended" as const),
      Deferred.await(detached).pipe(Effect.andThen(settle), Effect.as("detached" as const)),
      Deferred.await(continued).pipe(Effect.andThen(link.settled), Effect.as("continued" as const)),
    ]).pipe(
      Effect.catchTag("Unreachable", ({ message }) =>
        Effect.fail(new Unreachable({ message: link.isTyping() ? `${message}; ${unconfirmedKeys}` : message })),
      ),
    )
    return { reason, warning: reason === "detached" && link.isTyping() ? unconfirmedKeys : undefined }
  }, Effect.scoped)

  // A new link draws the screen anew, without the history that the terminal has already.
  for (let history: number | undefined; ; history = 0) {
    const { reason, warning } = yield* relay(history)
    if (reason !== "continued") return { reason, exit, warning }
    show(tracker.restore())
  }
}, Effect.scoped) satisfies (options: AttachOptions) => Effect.Effect<AttachResult, LookupError, Sessions>
