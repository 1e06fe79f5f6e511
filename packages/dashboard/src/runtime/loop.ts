import { Sessions } from "@ptyard/core"
import { attachTerminal, type DetachKey, makeDetachScanner } from "@ptyard/core/internal"
import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import * as FiberSet from "effect/FiberSet"
import * as Queue from "effect/Queue"
import { detach } from "../model/keymap.ts"
import { type Command, initial, type Message, type Settings } from "../model/model.ts"
import { update } from "../model/update.ts"
import type { Input } from "../tty/input.ts"
import { makeKeyboard } from "../tty/keyboard.ts"
import { openTty, windowSize } from "../tty/tty.ts"
import { makeDraw } from "../view/draw.tsx"
import { sceneOf } from "../view/scene.ts"
import { makeViews, type Post, startFeeds, viewsOf } from "./feeds.ts"
import { searchLogs } from "./logs.ts"
import { answer, end, patiently } from "./requests.ts"
import { offerStack, startStack } from "./stack.ts"
import { makeTyping } from "./typing.ts"

/**
 * Runs the dashboard until the user quits, and gives its last model. One fiber takes all the messages that wait,
 * updates the model with each, starts their commands, and paints once. No command makes it wait.
 */
export const loop = Effect.fnUntraced(function* (settings: Settings, detachKey: DetachKey) {
  const sessions = yield* Sessions
  const clock = yield* Clock.Clock
  const now = () => clock.currentTimeMillisUnsafe()
  const mailbox = yield* Queue.unbounded<Message>()
  const post: Post = (message) => Effect.asVoid(Queue.offer(mailbox, message))
  const tick = post({ kind: "tick" })
  const keyboard = makeKeyboard()
  const hungUp = yield* Deferred.make<void>()
  const tty = yield* openTty({
    onData(data) {
      keyboard.push(data, now())
      Queue.offerUnsafe(mailbox, { kind: "tick" })
    },
    onResize() {
      // A terminal crops or reflows what it shows, even if it ends at the size that it had.
      tty.forget()
      Queue.offerUnsafe(mailbox, { kind: "window", size: windowSize() })
    },
    onHangUp: () => Deferred.doneUnsafe(hungUp, Effect.void),
  })
  const jobs = yield* FiberMap.make<string | Command, unknown, never>()
  const lastingJobs = yield* FiberSet.make()
  const follow = yield* makeViews(post)
  const typing = yield* makeTyping
  const draw = makeDraw(settings.color)
  let model = initial(settings, windowSize(), now())
  let state: "showing" | "attached" | "done" = "showing"

  /** Starts a job in place of the last one of its key, and shows its failure. */
  const start = (key: string | Command, job: Effect.Effect<unknown, { readonly message: string }, Sessions>) =>
    FiberMap.run(
      jobs,
      key,
      Effect.catch(job, ({ message }) => post({ kind: "notice", text: message, bad: true })),
    )

  /** A job that a quick `q` must not cancel. */
  const startLasting: typeof start = (key, job) =>
    Effect.tap(start(key, job), (fiber) => FiberSet.add(lastingJobs, fiber))

  const attach = (id: string) => {
    state = "attached"
    tty.lend(keyboard.drain())
    const comeBack = Effect.sync(() => {
      state = "showing"
      tty.reclaim()
      Queue.offerUnsafe(mailbox, { kind: "window", size: windowSize() })
    })
    return attachTerminal({ id, detachKey, keepHistory: true }).pipe(
      Effect.tapError(() => comeBack),
      Effect.tap(({ reason }) => (reason === "ended" ? post({ kind: "attached-ended" }) : Effect.void)),
      Effect.andThen(comeBack),
      Effect.andThen(Effect.ignore(sessions.update({ id, seen: true }))),
    )
  }

  const perform = (command: Command): Effect.Effect<unknown, never, Sessions> => {
    switch (command.kind) {
      case "quit":
        return Effect.sync(() => (state = "done"))
      case "redraw":
        return Effect.sync(tty.forget)
      case "copy":
        return Effect.sync(() => tty.copy(command.text))
      case "attach":
        return start(command, attach(command.id))
      case "write":
        return Effect.sync(() => typing.type(command.id, command.data))
      // Nobody asked for these two, so a session that has just ended or gone is no news.
      case "seen":
        return start(command, Effect.ignore(sessions.update({ id: command.id, seen: true })))
      case "fit":
        return startLasting(`fit ${command.id}`, Effect.ignore(sessions.resize({ id: command.id, size: command.size })))
      case "stop":
      case "kill":
      case "restart":
      case "remove":
        return startLasting(command, end(post, sessions, command.kind, command.id))
      case "up":
        return startLasting(command, startStack(post, command))
      case "search":
        return start("search", searchLogs(post, command.ids, command.query))
      case "stop-search":
        return start("search", Effect.void)
      default:
        return start(
          "request",
          Effect.flatMap(patiently(post, "Waiting for an answer; Ctrl-C gives up.", answer(command)), post),
        )
    }
  }

  const handle = Effect.fnUntraced(function* (message: Message) {
    const [next, ...commands] = update(model, message, now())
    model = next
    for (const command of commands) yield* perform(command)
  })

  const isDetachKey = (bytes: Uint8Array) => {
    const { before, detached } = makeDetachScanner(detachKey).push(bytes)
    return detached && before.length === 0
  }
  const takesInput = () => state === "showing" && !model.busy && (model.sessions ?? model.lost) !== undefined
  const nextInput = (): Input | undefined => {
    if (!takesInput()) return undefined
    const leaving = model.mode.kind === "typing" && keyboard.takeIf(isDetachKey)
    return leaving ? { kind: "key", name: detach, raw: "" } : keyboard.next(now())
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
      yield* start("patience", Effect.delay(tick, Math.max(1, deadline - now())))
    yield* follow(state === "showing" ? viewsOf(model) : [])
    if (state !== "showing") return
    tty.show(sceneOf(draw, model), model.mode.kind === "typing" ? model.screens.get(model.mode.id)?.modes : undefined)
  })

  yield* start(
    "feeds",
    startFeeds(
      post,
      () => model,
      () => state === "showing",
    ),
  )
  if (settings.host === undefined) yield* start("stack", offerStack(post))
  yield* Effect.raceAllFirst([
    Effect.repeat(turn, { until: () => state === "done" }),
    // A defect in any job ends the dashboard, which gives the terminal back before the defect is reported.
    FiberMap.join(jobs),
    Effect.andThen(Deferred.await(hungUp), Effect.interrupt),
  ])
  // Neither a program that has stopped reading nor one that is slow to end holds the user up for long.
  yield* Effect.timeoutOption(Effect.all([typing.settled, FiberSet.awaitEmpty(lastingJobs)]), "1 second")
  for (const message of yield* Queue.clear(mailbox)) model = update(model, message, now())[0]
  return model
}, Effect.scoped)
