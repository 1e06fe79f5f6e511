// The env files that git ignores, and so leaves out of a new checkout.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as fs from "node:fs"
import { basename, dirname, join, relative, resolve } from "node:path"
import { parse } from "yaml"
import { isWithin, stackFileIn } from "../process/folders.ts"
import { askGit, statusOf } from "./git.ts"

/** Matches `.env`, `.env.local`, `.envrc`, `prod.env` and the like. */
const usualName = /^\.env(?:rc)?(?:$|[._-])|\.env$/

const attempt = <A>(action: () => A) => Result.getOrUndefined(Result.try(action))

/** The files that the stack file at the top of a checkout names as its `envFile`. */
const namedByStack = (checkout: string): Array<string> =>
  attempt(() =>
    [parse(fs.readFileSync(stackFileIn(checkout) ?? "", "utf8"), { logLevel: "error" }).envFile ?? []]
      .flat()
      .map((name) => relative(checkout, resolve(checkout, name))),
  ) ?? []

/** The env files among a checkout's ignored paths. Ignored folders, such as node_modules, are not searched. */
export const envFilesAmong = (checkout: string, ignored: ReadonlyArray<string>): Array<string> => {
  const named = namedByStack(checkout).filter((path) => ignored.some((each) => isWithin(each, path)))
  const usual = ignored.filter((path) => usualName.test(basename(path)))
  return [...new Set([...usual, ...named])].filter((path) => attempt(() => fs.statSync(join(checkout, path)).isFile()))
}

const entryAt = (path: string) => attempt(() => fs.lstatSync(path))

/** Copies a file with its mode. A link stays a link, which leads into the new checkout if it led into the old one. */
const copy = (from: string, to: string, path: string) => {
  const [source, target] = [join(from, path), join(to, path)]
  fs.mkdirSync(dirname(target), { recursive: true })
  if (!entryAt(source)?.isSymbolicLink()) return fs.copyFileSync(source, target, fs.constants.COPYFILE_EXCL)
  const linked = resolve(dirname(source), fs.readlinkSync(source))
  fs.symlinkSync(isWithin(from, linked) ? relative(dirname(source), linked) : linked, target)
}

/** Copies the env files of one checkout to another. Those that git would not ignore there are `skipped`. */
export const copyEnvFiles = Effect.fnUntraced(function* (from: string, to: string) {
  const missing = envFilesAmong(from, (yield* statusOf(from)).ignored).filter((path) => !entryAt(join(to, path)))
  const copied = yield* Effect.filter(missing, (path) =>
    Effect.map(askGit(to, "check-ignore", "--", `./${path}`), Boolean),
  )
  for (const path of copied)
    yield* Effect.try({
      try: () => copy(from, to, path),
      catch: (error) => new Error(`cannot copy ${path}: ${(error as Error).message}`),
    })
  return { copied, skipped: missing.filter((path) => !copied.includes(path)) }
})

/** Whether an env file's content would outlast its checkout: it lies outside, or another checkout has the same. */
export const isKeptElsewhere = (checkout: string, path: string, others: ReadonlyArray<string>): boolean => {
  const file = join(checkout, path)
  const isOutside = (each: string) => !isWithin(checkout, fs.realpathSync(each))
  const isCopy = (each: string) => isOutside(each) && fs.readFileSync(each).equals(fs.readFileSync(file))
  // What a link leads to is judged by itself.
  return entryAt(file)?.isSymbolicLink() || others.some((other) => attempt(() => isCopy(join(other, path))))
}
