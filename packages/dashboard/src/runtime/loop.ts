import { Sessions } from "@ptyard/core"
import { monotonicMs } from "@ptyard/core/internal/system"
import {
  askColors,
  attachTerminal,
  type DetachKey,
  makeColorReader,
  makeDetachScanner,
} from "@ptyard/core/internal/terminal"
import { makeNotifier, type Notify, readViewerState, type Theme, writeViewerState } from "@ptyard/core/internal/viewer"
import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import * as FiberSet from "effect/FiberSet"
import * as Queue from "effect/Queue"
import { detach, directName } from "../model/keymap.ts"
import type { Command, Message } from "../model/messages.ts"
import { initial, type Settings, showNotice } from "../model/model.ts"
import { update } from "../model/update.ts"
import type { Input } from "../tty/input.ts"
import { makeKeyboard } from "../tty/keyboard.ts"
import { openTty, windowSize } from "../tty/tty.ts"
import { makeDraw } from "../view/draw.tsx"
import { counted } from "../view/parts.tsx"
import { sceneOf } from "../view/scene.ts"
import { makeViews, type Post, readWorkspaces, startFeeds, viewsOf } from "./feeds.ts"
import { searchLogs } from "./logs.ts"
import { answer, archive, end, endAll, outputOf, withWaitNotice } from "./requests.ts"
import { saveLayout } from "./saved-layout.ts"
import { offerStack, startStack } from "./stack.ts"
import { makeTyping } from "./typing.ts"

interface Setup {
  readonly detachKey: DetachKey
  /** Each direct key, with the name of its action. */
  readonly directKeys: ReadonlyArray<readonly [string, DetachKey]>
  readonly theme: Theme | undefined
  readonly notify: Notify
  readonly viewerFile: string | undefined
  readonly warnings: ReadonlyArray<string>
}

/**
 * Runs the dashboard until the user quits, and gives its last model. One fiber takes all the messages that wait,
 * updates the model with each, starts their commands, and paints once. No command makes it wait.
 */
export const loop = Effect.fnUntraced(function* (settings: Settings, setup: Setup) {
  const { detachKey, directKeys, viewerFile } = setup
  const sessions = yield* Sessions
  const clock = yield* Clock.Clock
  const now = () => monotonicMs(clock)
  const mailbox = yield* Queue.unbounded<Message>()
  const post: Post = (message) => Effect.asVoid(Queue.offer(mailbox, message))
  const tick = post({ kind: "tick" })
  const keyboard = makeKeyboard()
  const hungUp = yield* Deferred.make<void>()
  const colorReader = makeColorReader()
  const tty = yield* openTty({
    onData(data) {
      keyboard.push(colorReader.keysIn(data), now())
      Queue.offerUnsafe(mailbox, { kind: "tick" })
    },
    onResize() {
      // A terminal crops or reflows what it shows, even if it ends at the size that it had.
      tty.invalidate()
      Queue.offerUnsafe(mailbox, { kind: "window", size: windowSize() })
    },
    onHangUp: () => Deferred.doneUnsafe(hungUp, Effect.void),
  })
  yield* askColors(colorReader)
  const jobs = yield* FiberMap.make<string | Command, unknown, never>()
  const lastingJobs = yield* FiberSet.make()
  const follow = yield* makeViews(post)
  const typing = yield* makeTyping((id, message) => Queue.offerUnsafe(mailbox, { kind: "typing-lost", id, message }))
  const draw = makeDraw(settings.color, setup.theme)
  let model = initial(settings, windowSize(), now(), viewerFile === undefined ? {} : readViewerState(viewerFile))
  const updated = (message: Message) => update(model, message, now(), clock.currentTimeMillisUnsafe())
  for (const text of setup.warnings) yield* post({ kind: "warning", text })
  const notifier = makeNotifier(setup.notify)
  yield* Effect.addFinalizer(() => Effect.sync(() => tty.write(notifier.leave())))
  let state: "showing" | "attached" | "done" = "showing"

  /** Starts a job, interrupting any earlier job with the same key, and shows its failure as a notice. */
  const start = (key: string | Command, job: Effect.Effect<unknown, { readonly message: string }, Sessions>) =>
    FiberMap.run(
      jobs,
      key,
      Effect.catch(job, ({ message }) => post({ kind: "notice", text: message, bad: true })),
    )

  /** Starts a job that quitting waits for, so that a quick `q` does not cancel it. */
  const startLasting: typeof start = (key, job) =>
    Effect.tap(start(key, job), (fiber) => FiberSet.add(lastingJobs, fiber))

  const shareColors = (id: string) =>
    start(
      `colors ${id}`,
      Effect.ignore(Effect.flatMap(colorReader.awaitColors, (colors) => sessions.update({ id, colors }))),
    )

  const attachEnded = (id: string) =>
    sessions.get({ id }).pipe(
      Effect.orElseSucceed(() => undefined),
      Effect.flatMap((info) => post({ kind: "attach-ended", id, info })),
    )

  /** Waits for what was typed through a pane, which must come before any other input. */
  const afterTyping = (id: string) =>
    Effect.andThen(typing.flush, Effect.timeoutOption(typing.settledIn(id), "1 second"))

  const attach = (id: string) => {
    state = "attached"
    tty.write(notifier.leave())
    tty.lend(keyboard.drain())
    if (viewerFile !== undefined) writeViewerState(viewerFile, { attached: id })
    const comeBack = Effect.sync(() => {
      state = "showing"
      tty.reclaim()
      Queue.offerUnsafe(mailbox, { kind: "window", size: windowSize() })
    })
    const otherKeys = directKeys.map(([, key]) => key)
    return afterTyping(id).pipe(
      Effect.andThen(attachTerminal({ id, detachKey, otherKeys, notifier, keepHistory: true, colorReader })),
      // The model learns how the attach ended before the keyboard is read again.
      Effect.matchEffect({
        onSuccess: ({ reason }) => (reason === "detached" ? post({ kind: "detached" }) : attachEnded(id)),
        onFailure: ({ message }) => post({ kind: "attach-ended", id, error: message }),
      }),
      Effect.andThen(comeBack),
      Effect.andThen(Effect.ignore(sessions.update({ id, seen: true }))),
    )
  }

  const perform = (command: Command): Effect.Effect<unknown, never, Sessions> => {
    switch (command.kind) {
      case "quit":
        return Effect.sync(() => {
          state = "done"
        })
      case "redraw":
        return Effect.sync(tty.invalidate)
      case "copy":
        return Effect.sync(() => tty.copy(command.text))
      case "attach":
        return start(command, attach(command.id))
      case "write":
        return Effect.sync(() => typing.type(command.id, command.run, command.data))
      // The user did not ask for "seen" or "fit", so their failure on a session that has just ended or gone is not
      // reported.
      case "seen":
        return start(command, Effect.ignore(sessions.update({ id: command.id, seen: true })))
      case "fit":
        return startLasting(`fit ${command.id}`, Effect.ignore(sessions.resize({ id: command.id, size: command.size })))
      case "stop":
      case "kill":
      case "restart":
      case "remove":
        return startLasting(command, end(post, sessions, command.kind, command.id))
      case "archive":
        return startLasting(command, archive(post, sessions, command.id))
      case "read-workspaces":
        return start("workspaces", readWorkspaces(post, settings))
      case "end-all":
        return startLasting(command, endAll(post, command))
      case "copy-output":
        return start(
          "copy",
          Effect.flatMap(outputOf(command), (lines) => {
            if (lines.length === 0) return post({ kind: "notice", text: "That command printed nothing.", bad: false })
            const notice = `Copied its output: ${counted(lines.length, "line")}.`
            return post({ kind: "copied", text: lines.join("\n"), notice })
          }),
        )
      case "up":
        return startLasting(command, startStack(post, command))
      case "search":
        return start("search", searchLogs(post, command.ids, command.query))
      case "stop-search":
        return start("search", Effect.void)
      default: {
        const ready = command.kind === "paste" ? afterTyping(command.id) : Effect.void
        const answered = Effect.andThen(ready, answer(command, colorReader.colors()))
        return start(
          "request",
          Effect.flatMap(withWaitNotice(post, "Waiting for an answer; Ctrl-C gives up.", answered), post),
        )
      }
    }
  }

  const handle = Effect.fnUntraced(function* (message: Message) {
    const [next, ...commands] = updated(message)
    const before = model
    model = next
    // What was typed ahead was meant for whatever the request would have opened.
    if (message.kind === "refused") keyboard.skip(now())
    if (viewerFile !== undefined) saveLayout(viewerFile, before, next)
    if (next.mode.kind === "typing" && next.mode !== before.mode) yield* shareColors(next.mode.id)
    for (const command of commands) yield* perform(command)
  })

  const matchesKey = (key: DetachKey) => (bytes: Uint8Array) => {
    const { before, detached } = makeDetachScanner(key).push(bytes)
    return detached && before.length === 0
  }
  const takesInput = () => state === "showing" && !model.busy && (model.sessions ?? model.connectionError) !== undefined
  const nextInput = (): Input | undefined => {
    if (!takesInput()) return undefined
    const { kind } = model.mode
    const mayDetach =
      kind === "typing" || kind === "discarding" || (kind === "list" && model.detachedFrom !== undefined)
    if (mayDetach && keyboard.takeIf(matchesKey(detachKey))) return { kind: "key", name: detach, raw: "" }
    const [action] =
      ((kind === "typing" || kind === "list") && directKeys.find(([, key]) => keyboard.takeIf(matchesKey(key)))) || []
    return action === undefined ? keyboard.next(now()) : { kind: "key", name: directName(action), raw: "" }
  }

  const turn = Effect.gen(function* () {
    for (const message of yield* Queue.takeAll(mailbox)) yield* handle(message)
    if (model.busy && keyboard.interrupted()) {
      keyboard.drain()
      yield* start("request", post({ kind: "refused", reason: "Gave up waiting." }))
    }
    for (let input = nextInput(); input !== undefined; input = nextInput()) yield* handle({ kind: "input", input })
    yield* typing.flush
    const deadline = keyboard.deadline()
    if (deadline !== undefined && takesInput())
      yield* start("input-timeout", Effect.delay(tick, Math.max(1, deadline - now())))
    yield* follow(state === "showing" ? viewsOf(model) : [])
    if (state !== "showing") return
    const typedInto = model.mode.kind === "typing" ? model.mode.id : undefined
    if (model.sessions) tty.write(notifier.see(model.sessions, typedInto, "ptyard"))
    tty.show(sceneOf(draw, model), model.screens.get(typedInto ?? "")?.modes)
  })

  /**
   * Waits for the lasting jobs. A removal follows its stop, and a stack goes down in steps, so quitting earlier would
   * leave them half done.
   */
  const finishJobs = Effect.gen(function* () {
    const showWaiting = Effect.gen(function* () {
      for (const message of yield* Queue.takeAll(mailbox)) model = updated(message)[0]
      tty.show(sceneOf(draw, showNotice(model, "Finishing before quitting; Ctrl-C quits now.")), undefined)
    })
    yield* Effect.raceAllFirst([
      FiberSet.awaitEmpty(lastingJobs),
      Effect.delay(Effect.repeat(showWaiting, { until: keyboard.interrupted }), "500 millis"),
      Deferred.await(hungUp),
    ])
  })

  yield* start(
    "feeds",
    startFeeds(
      post,
      () => model,
      () => state === "showing",
    ),
  )
  if (settings.host === undefined) yield* start("stack", offerStack(post, settings.opensOn?.folder))
  yield* Effect.raceAllFirst([
    Effect.repeat(turn, { until: () => state === "done" }),
    // A defect in any job ends the dashboard, which gives the terminal back before the defect is reported.
    FiberMap.join(jobs),
    Effect.andThen(Deferred.await(hungUp), Effect.interrupt),
  ])
  // A program that has stopped reading does not hold the user up for long.
  yield* Effect.timeoutOption(typing.settled, "1 second")
  yield* finishJobs
  for (const message of yield* Queue.clear(mailbox)) model = updated(message)[0]
  return model
}, Effect.scoped)
