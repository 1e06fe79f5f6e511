// The caller's environment, without what it holds of other checkouts' stacks, as it does after `eval "$(ptyard env)"`.
import * as Effect from "effect/Effect"
import type { Env } from "../domain/basics.ts"
import { isUp, type StackSource } from "../domain/info.ts"
import { Sessions } from "../domain/sessions.ts"
import { currentEnv } from "../process/caller.ts"
import { locateWorkspace } from "../process/folders.ts"
import { reload } from "../stack/file.ts"
import { portNamesOf, variablesOf } from "../supervisor/ports.ts"
import { withoutGitLocation } from "./git.ts"

/** The variables that a stack's file gives in this environment, with 0 for each port. None if it cannot be read. */
const declaredBy = (source: StackSource, env: Record<string, string | undefined>) =>
  Effect.match(reload(source, env), {
    onSuccess: ({ stack }): Env => {
      const names = stack.processes.filter(({ port }) => port !== undefined).flatMap(portNamesOf)
      return variablesOf(stack, new Map(names.map((name) => [name, 0])))
    },
    onFailure: (): Env => ({}),
  })

/**
 * The environment for what runs in the checkout `folder`. It lacks the variables of the repository's running stacks, and
 * of the stacks in `stackFolders`, which may have gone down since the caller took their variables.
 */
export const environmentFor = Effect.fnUntraced(function* (folder: string, stackFolders: ReadonlyArray<string>) {
  const sessions = yield* Sessions
  const held = withoutGitLocation(currentEnv())
  const { repository } = locateWorkspace(folder)
  const running = (yield* sessions.list()).filter((info) => info.repository === repository && info.stack && isUp(info))
  const sources = new Map<string, StackSource>(stackFolders.map((each) => [each, { folder: each, files: [] }]))
  const dropped = new Set(["OLDPWD"])
  for (const { id, source } of new Map(running.map((info) => [info.stack, info])).values()) {
    if (source) sources.set(source.files[0] ?? source.folder, source)
    const variables = yield* Effect.orElseSucceed(sessions.stackEnv({ id }), (): Env => ({}))
    for (const [name, value] of Object.entries(variables)) if (held[name] === value) dropped.add(name)
  }

  // A stack that says `TOKEN: ${TOKEN}` or `PATH: ${PWD}/bin:${PATH}` needs the caller's value.
  const needed: Record<string, string> = {}
  for (const source of sources.values()) {
    const checkout = locateWorkspace(source.folder).workspaceFolder ?? source.folder
    for (const [name, value] of Object.entries(yield* declaredBy(source, held))) {
      const own = needed[name] ?? held[name]
      if (own === undefined) continue
      dropped.add(name)
      if ((yield* declaredBy(source, { ...held, [name]: undefined }))[name] !== value)
        needed[name] = own.replaceAll(`${checkout}/`, () => `${folder}/`)
    }
  }
  const rest = Object.entries(held).filter(([name]) => !dropped.has(name))
  return { ...Object.fromEntries(rest), ...needed, PWD: folder } satisfies Env
})
