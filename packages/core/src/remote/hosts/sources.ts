// What a `--host` stands for: one machine through ssh, or all that an engine runs under a name.
import * as Effect from "effect/Effect"
import { InvalidRequest, Unreachable } from "../../domain/errors.ts"
import { spawnMasked } from "../../process/masked.ts"
import { cannotRun, commandTransport, endGroup, lastLines, onEnded } from "../command-transport.ts"
import type { Transport } from "../transport.ts"
import { AmbiguousName, type Engine, engines, type Workload } from "./engines.ts"
import { sshTransport } from "./ssh.ts"

export interface Source {
  readonly name: string
  /** Whether the source's hosts can change. */
  readonly isLive: boolean
  /** The hosts by name, of which there may be none. It fails if the engine cannot be asked. */
  readonly hosts: Effect.Effect<ReadonlyMap<string, Transport>, Unreachable>
}

const listTimeout = "15 seconds"

const engineOf = (host: string) => {
  const [, scheme = "", name = ""] = /^(\w+):\/\/(.*)$/s.exec(host) ?? []
  const engine = engines.get(scheme)
  return engine && { engine, scheme, name }
}

/** Whether a name may stand for several hosts. */
export const isEngine = (host: string): boolean => engineOf(host) !== undefined

const run = (program: string, args: ReadonlyArray<string>) =>
  Effect.acquireUseRelease(
    Effect.try({
      // Without the terminal, the command cannot write a prompt across a dashboard.
      try: () => spawnMasked(program, args, { detached: true, stdio: ["ignore", "pipe", "pipe"] }),
      catch: (error) => cannotRun(program, error as Error),
    }),
    (child) =>
      Effect.callback<{ output: string; errors: string; code: number | string | null }, string>((resume) => {
        let [output, errors] = ["", ""]
        child.stdout?.setEncoding("utf8").on("data", (text: string) => (output += text))
        child.stderr?.setEncoding("utf8").on("data", (text: string) => (errors += text))
        child.on("error", (error) => resume(Effect.fail(cannotRun(program, error))))
        onEnded(child, () => resume(Effect.succeed({ output, errors, code: child.exitCode ?? child.signalCode })))
      }),
    (child) =>
      Effect.sync(() => {
        endGroup(child)
        child.stdout?.destroy()
        child.stderr?.destroy()
      }),
  )

/** What a command prints, or else why it failed. Undefined if its complaint fits `noMatch`. */
const outputOf = ([program = "", ...args]: ReadonlyArray<string>, noMatch: RegExp | undefined) =>
  run(program, args).pipe(
    Effect.timeoutOrElse({
      duration: listTimeout,
      orElse: () => Effect.fail(`${program} gave no answer in ${listTimeout}`),
    }),
    Effect.flatMap(({ output, errors, code }): Effect.Effect<string | undefined, string> => {
      if (code === 0) return Effect.succeed(output)
      if (noMatch?.test(errors)) return Effect.undefined
      const said = lastLines(errors) || `it ended with ${code}`
      return Effect.fail(
        `${program} ${/denied|forbidden|unauthorized|\b40[13]\b/i.test(said) ? "was denied" : "failed"}: ${said}`,
      )
    }),
  )

/** Looking starts no daemon in a workload; making a session does. */
const transportTo = (host: string, { exec }: Workload): Transport => {
  const proxy = (...flags: Array<string>) =>
    commandTransport({ argv: [...exec, "ptyard", "daemon", "proxy", ...flags], host }, endGroup)
  const [starting, looking] = [proxy(), proxy("--no-start")]
  return { ...looking, startsOnlyToMake: true, open: (options) => (options.start ? starting : looking).open(options) }
}

const engineSource = (host: string, { engine, scheme, name }: { engine: Engine; scheme: string; name: string }) => {
  const parts = engine.pattern.exec(name)?.groups
  if (!parts) return Effect.fail(new InvalidRequest({ message: `"${host}" is not a host name; write ${engine.forms}` }))
  const argv = engine.list(parts)
  const hosts = outputOf(argv, engine.noMatch).pipe(
    Effect.flatMap((output) =>
      Effect.try({
        try: () => (output === undefined ? [] : engine.read(output, parts)),
        catch: (error) => (error instanceof AmbiguousName ? error.message : `what ${argv[0]} printed cannot be read`),
      }),
    ),
    Effect.mapBoth({
      onSuccess: (workloads) =>
        new Map(
          workloads.map((workload) => [
            `${scheme}://${workload.name}`,
            transportTo(`${scheme}://${workload.name}`, workload),
          ]),
        ),
      onFailure: (why) => new Unreachable({ message: `cannot reach ${host}: ${why}` }),
    }),
  )
  return Effect.succeed<Source>({ name: host, isLive: true, hosts })
}

export const sourceOf = (host: string, prompts = false): Effect.Effect<Source, InvalidRequest> => {
  const found = engineOf(host)
  if (found) return engineSource(host, found)
  return Effect.map(sshTransport(host, prompts), (transport) => ({
    name: host,
    isLive: false,
    hosts: Effect.succeed(new Map([[host, transport]])),
  }))
}

export const nothingRuns = ({ name }: Source): string => `nothing runs as ${name}`

/** The way to a host, for what can only be done on one. */
export const transportOf = Effect.fnUntraced(function* (host: string, prompts = false) {
  const source = yield* sourceOf(host, prompts)
  const hosts = yield* source.hosts
  const [only] = hosts.values()
  if (!only) return yield* new Unreachable({ message: nothingRuns(source) })
  if (hosts.size === 1) return only
  return yield* new InvalidRequest({ message: `this takes one host; say which: ${[...hosts.keys()].join(", ")}` })
})
