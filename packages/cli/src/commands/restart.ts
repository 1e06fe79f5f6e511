import { type Info, Sessions } from "@ptyard/core"
import { sentence } from "@ptyard/core/internal/text"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { withSessions } from "../connection.ts"
import { reportOn } from "../each-session.ts"
import { Finished } from "../finished.ts"
import * as flags from "../flags.ts"
import { select } from "../selection.ts"

/** What a name stands for: the session `info` alone, the replicas that it is one of, or what runs in its stack. */
interface Target {
  readonly info: Info
  readonly means: "itself" | "replicas" | "stack"
}

/** Why `name` has selected a session. */
const meaningOf = (name: string, info: Info): Target["means"] => {
  if (name.endsWith("/")) return info.stack === null ? "itself" : "stack"
  return info.replicaOf && !name.endsWith(info.name) && !name.endsWith(info.id) ? "replicas" : "itself"
}

const nameInStack = ({ info, means }: Target) => (means === "replicas" && info.replicaOf) || info.name

/** The targets by stack, each once. A session outside any stack is a group of its own. */
const byStack = (targets: ReadonlyArray<Target>) => {
  const groups = new Map<string, [Target, ...Array<Target>]>()
  for (const target of new Map(targets.map((each) => [`${each.means} ${each.info.id}`, each])).values()) {
    const { host, workspace, stack, id } = target.info
    const key = JSON.stringify([host, workspace, stack ?? [id]])
    groups.set(key, [target, ...(groups.get(key) ?? [])])
  }
  return [...groups.values()]
}

export const restart = Command.make(
  "restart",
  {
    ...flags.stopping,
    dependents: flags.toggle("dependents", "Also restart what needs it, in order, jobs included"),
    resume: flags.toggle("resume", "Reopen the conversation of the coding agent in it, and send it nothing"),
    timeout: flags.duration(
      "timeout",
      "For several of a stack: stop waiting after this long (default: when a probe does)",
    ),
  },
  Effect.fnUntraced(function* ({ names, signal, grace, dependents, resume, timeout, json }) {
    const sessions = yield* Sessions
    const errors: Array<unknown> = []
    /** Runs `act` on all items at once. A failure is added to `errors`, and does not stop the others. */
    const attempt = <A, B, R>(all: ReadonlyArray<A>, act: (each: A) => Effect.Effect<ReadonlyArray<B>, unknown, R>) => {
      const orNothing = Effect.catch((error) =>
        Effect.as(
          Effect.sync(() => errors.push(error)),
          [],
        ),
      )
      const results = Effect.forEach(all, (each) => orNothing(act(each)), { concurrency: "unbounded" })
      return Effect.map(results, (each): Array<B> => each.flat())
    }

    const targets = yield* attempt(names, (name) =>
      Effect.flatMap(select([name]), ({ ids, isWhole }) => {
        if (!isWhole) errors.unshift(new Finished({ exitCode: 4 }))
        return attempt(ids, (id) =>
          Effect.map(sessions.get({ id }), (info): Array<Target> => [{ info, means: meaningOf(name, info) }]),
        )
      }),
    )
    const restartGroup = Effect.fnUntraced(function* (group: ReturnType<typeof byStack>[number]) {
      const [{ info, means }] = group
      const request = { id: info.id, signal, grace }
      if (resume)
        return yield* attempt(group, (each) =>
          Effect.map(sessions.restart({ ...request, id: each.info.id, resume }), Array.of),
        )
      if (info.stack === null || (group.length === 1 && means === "itself" && !dependents))
        return [yield* sessions.restart(request)]
      const inOrder = (names?: ReadonlyArray<string>) =>
        sessions.restartStack({ ...request, names, dependents, timeout })
      const running = group.some((target) => target.means === "stack") ? yield* inOrder() : []
      // A process that is named beside its stack is restarted even if it was not running.
      const left = group.filter(
        (target) => target.means !== "stack" && !running.some(({ id }) => id === target.info.id),
      )
      return left.length === 0 ? running : [...running, ...(yield* inOrder([...new Set(left.map(nameInStack))]))]
    })
    const done = yield* attempt(byStack(targets), restartGroup)
    const blocked = done.flatMap((info) => (info.state === "blocked" ? [new Error(sentence(info.name, info))] : []))
    yield* reportOn(done, [...errors, ...blocked], json)
  }, withSessions),
).pipe(
  Command.withDescription("Run sessions again, with the same name, size and environment"),
  Command.withExamples([
    { command: "ptyard restart api" },
    { command: "ptyard restart claude --resume", description: "Go on with the agent's conversation" },
    { command: "ptyard restart db --dependents", description: "Also restart what needs db" },
    { command: "ptyard restart shop/", description: "Restart what runs in the stack, in order" },
  ]),
)
