// The engines that place work on machines. Each is asked through its own command, and so with its own credentials.
import * as Schema from "effect/Schema"

/** A task, pod or container that an engine runs, and so where a daemon may be. */
export interface Workload {
  /** What follows `SCHEME://` in the name of this workload alone. */
  readonly name: string
  /** Runs the words that are added to it there, joined to our standard input and output. */
  readonly exec: ReadonlyArray<string>
}

export interface Engine {
  /** How its names are written, for an error message. */
  readonly forms: string
  /** A name's parts. None can start with a dash, so none is ever taken for a flag. */
  readonly pattern: RegExp
  /** The command that lists what runs under a name. */
  readonly list: (parts: Parts) => ReadonlyArray<string>
  /** How `list` complains if there is nothing of that name. */
  readonly noMatch?: RegExp
  /** The workloads in what `list` printed: those that run, or are about to. It throws if it cannot read that. */
  readonly read: (output: string, parts: Parts) => ReadonlyArray<Workload>
}

type Parts = Readonly<Partial<Record<string, string>>>

const json = <A>(schema: Schema.Codec<A>) => Schema.decodeUnknownSync(Schema.fromJsonString(schema))
const Word = Schema.String.check(Schema.isPattern(/^\w/))

const allocationsIn = json(
  Schema.NullOr(
    Schema.Array(
      Schema.Struct({
        ID: Word,
        JobID: Schema.String,
        ClientStatus: Schema.String,
        DesiredStatus: Schema.String,
        TaskStates: Schema.NullOr(Schema.Record(Schema.String, Schema.Struct({ State: Schema.String }))),
      }),
    ),
  ),
)

const nomad: Engine = {
  forms: "nomad://JOB, with @ALLOCATION or #TASK after it if need be",
  pattern: /^(?<job>\w[\w./-]*)(?:@(?<allocation>[\da-f-]+))?(?:#(?<task>\w[\w.-]*))?$/,
  list: ({ job = "" }) => ["nomad", "job", "allocs", "-json", job],
  noMatch: /^No job\(s\) with prefix|^Prefix matched multiple jobs/,
  read: (output, { job, allocation = "", task }) =>
    // Nomad also takes a job's name for the start of a longer one.
    (allocationsIn(output) ?? []).flatMap(({ ID, JobID, ClientStatus, DesiredStatus, TaskStates }) => {
      const isLive =
        ClientStatus === "running" || (DesiredStatus === "run" && ["pending", "unknown"].includes(ClientStatus))
      if (JobID !== job || !ID.startsWith(allocation) || !isLive) return []
      const all = Object.entries(TaskStates ?? {})
      const placeOf = (own: string | undefined) => ({
        name: `${job}@${ID.slice(0, 8)}${own && (task || all.length > 1) ? `#${own}` : ""}`,
        exec: ["nomad", "alloc", "exec", "-i", "-t=false", ...(own ? [`-task=${own}`] : []), ID],
      })
      if (all.length === 0 || (all.length === 1 && !task)) return [placeOf(task)]
      return all.filter(([own, { State }]) => State !== "dead" && own === (task ?? own)).map(([own]) => placeOf(own))
    }),
}

const podsIn = json(
  Schema.Struct({
    items: Schema.Array(
      Schema.Struct({ metadata: Schema.Struct({ name: Word }), status: Schema.Struct({ phase: Schema.String }) }),
    ),
  }),
)

const k8s: Engine = {
  forms: "k8s://NAMESPACE/POD or k8s://NAMESPACE/LABEL=VALUE, with #CONTAINER after it if need be",
  pattern:
    /^(?<namespace>\w[\w-]*)\/(?:(?<pod>\w[\w.-]*)|(?<labels>\w[\w./,-]*=[\w./,=-]*))(?:#(?<container>\w[\w-]*))?$/,
  list: ({ namespace, pod, labels }) => [
    "kubectl",
    "get",
    "pods",
    `--namespace=${namespace}`,
    "--output=json",
    pod ? `--field-selector=metadata.name=${pod}` : `--selector=${labels}`,
  ],
  read: (output, { namespace, container }) =>
    podsIn(output)
      .items.filter(({ status: { phase } }) => phase !== "Succeeded" && phase !== "Failed")
      .map(({ metadata: { name } }) => ({
        name: `${namespace}/${name}${container ? `#${container}` : ""}`,
        exec: [
          "kubectl",
          "exec",
          "--stdin",
          `--namespace=${namespace}`,
          name,
          ...(container ? [`--container=${container}`] : []),
          "--",
        ],
      })),
}

const docker: Engine = {
  forms: "docker://NAME",
  pattern: /^(?<name>\w[\w.-]*)$/,
  list: () => ["docker", "ps", "--format", "{{.Names}}"],
  read: (output, { name = "" }) => {
    const all = output.split(/[\s,]+/)
    // Compose numbers the containers of a service.
    const found = all.includes(name) ? [name] : all.filter((each) => each.replace(/[-_]\d+$/, "") === name)
    return found.map((each) => ({ name: each, exec: ["docker", "exec", "--interactive", each] }))
  },
}

export const engines: ReadonlyMap<string, Engine> = new Map(Object.entries({ nomad, k8s, docker }))
