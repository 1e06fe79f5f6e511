// Which stack a new checkout brings up.
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { join } from "node:path"
import type { Env } from "../domain/basics.ts"
import { foldersAround } from "../process/folders.ts"
import { enclosingOf, hasPackage, stackFilesIn } from "../stack/find.ts"
import { readMonorepo } from "../stack/package-json.ts"
import { scriptOf } from "../stack/root-script.ts"

/** What a package manager leaves in a folder once it has installed there. */
const installed = ["node_modules", ".pnp.cjs"]

/**
 * The folder of the stack that `up` would start in `here`, if there is one. A `dev` script whose packages are not
 * installed could only fail, so it is left down, and `warn` is told what to do.
 */
export const stackFolderAt = Effect.fnUntraced(function* (
  here: string,
  env: Env,
  warn: (message: string) => Effect.Effect<void>,
) {
  const folder = yield* enclosingOf(here)
  if ((yield* stackFilesIn(folder, env)).length > 0) return folder
  if (!hasPackage(folder)) return undefined
  const { root, members, manager } = yield* readMonorepo({ folder, env })
  const packages = [root, ...members]
  if (!packages.some((each) => scriptOf(each, "dev"))) return undefined
  const needsInstall = packages.some((each) =>
    [each.dependencies, each.devDependencies].some((list) => Object.keys(list ?? {}).length > 0),
  )
  const isInstalled = foldersAround(folder).some((each) => installed.some((name) => existsSync(join(each, name))))
  if (!needsInstall || isInstalled) return folder
  yield* warn(
    `"dev" was not started, since its packages are not installed; run \`${manager} install\` and \`ptyard up\` there, ` +
      "or make the install a process of a ptyard.yaml",
  )
  return undefined
})
