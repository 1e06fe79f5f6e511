// The engines that place work on machines. Each is asked through its own command, and so with its own credentials.
import * as Schema from "effect/Schema"

/** A task, pod or container that an engine runs, and so where a daemon may be. */
export interface Workload {
  /** What follows `SCHEME://` in the name of this workload alone. */
  readonly name: string
  /** A command that runs any further arguments in the workload, joined to our standard input and output. */
  readonly exec: ReadonlyArray<string>
}

export interface Engine {
  /** How the engine's names are written, for an error message. */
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

/** Thrown by `read` if a name fits unrelated workloads. The message says what to write instead. */
export class AmbiguousName extends Error {}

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
      const workloadOf = (own: string | undefined) => ({
        name: `${job}@${ID.slice(0, 8)}${own && (task || all.length > 1) ? `#${own}` : ""}`,
        exec: ["nomad", "alloc", "exec", "-i", "-t=false", ...(own ? [`-task=${own}`] : []), ID],
      })
      if (all.length === 0 || (all.length === 1 && !task)) return [workloadOf(task)]
      return all.filter(([own, { State }]) => State !== "dead" && own === (task ?? own)).map(([own]) => workloadOf(own))
    }),
}

const podsIn = json(
  Schema.Struct({
    items: Schema.Array(
      Schema.Struct({
        metadata: Schema.Struct({ name: Word, deletionTimestamp: Schema.optionalKey(Schema.String) }),
        status: Schema.Struct({ phase: Schema.String }),
      }),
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
      // A terminating pod keeps its phase, for good if its node is lost.
      .filter(({ metadata }) => metadata.deletionTimestamp === undefined)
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

const containerFormat = '{"id":{{json .ID}},"names":{{json .Names}},"labels":{{json .Labels}}}'

const containerIn = json(
  Schema.Struct({
    id: Schema.String,
    names: Schema.String,
    // Docker prints `KEY=VALUE,KEY=VALUE`. Podman, which is often installed as `docker`, prints an object.
    labels: Schema.NullOr(Schema.Union([Schema.String, Schema.Record(Schema.String, Schema.String)])),
  }),
)

interface Container {
  readonly id: string
  readonly name: string
  /** Set if Compose runs the container as a replica of a service. */
  readonly compose?: { readonly project: string; readonly service: string }
}

const readContainer = (line: string): Container => {
  const { id, names, labels } = containerIn(line)
  // The other names are the aliases of links, such as `web/db`.
  const name = names.split(",").find((each) => /^\w[\w.-]*$/.test(each)) ?? Schema.decodeSync(Word)(id)
  const label = (key: string) =>
    typeof labels === "string"
      ? labels
          .split(",")
          .find((pair) => pair.startsWith(`${key}=`))
          ?.slice(key.length + 1)
      : labels?.[key]
  const [project, service, number, oneOff] = ["project", "service", "container-number", "oneoff"].map((key) =>
    label(`com.docker.compose.${key}`),
  )
  // Any container of an image that Compose has built inherits a project and a service, but no number.
  return project && service && number && oneOff !== "True" ? { id, name, compose: { project, service } } : { id, name }
}

/** As long as `docker ps` prints an id. With fewer digits, a name such as `db` would fit some id by chance. */
const shortestId = 12

/** The containers that fit a name in the first way that any does: by name, by id, by project and service, by service. */
const containersCalled = (all: ReadonlyArray<Container>, wanted: string) => {
  const ways: ReadonlyArray<(container: Container) => boolean> = [
    ({ name }) => name === wanted,
    ({ id }) => wanted.length >= shortestId && id.startsWith(wanted),
    // The first Compose joined the two with an underscore.
    ({ compose }) => !!compose && ["-", "_"].some((joint) => compose.project + joint + compose.service === wanted),
    ({ compose }) => compose?.service === wanted,
  ]
  return ways.map((fits) => all.filter(fits)).find((found) => found.length > 0) ?? []
}

const docker: Engine = {
  forms: "docker://NAME, with a container's name or id, or a service of Compose",
  pattern: /^(?<name>\w[\w.-]*)$/,
  list: () => ["docker", "ps", "--no-trunc", "--format", containerFormat],
  read: (output, { name: wanted = "" }) => {
    const found = containersCalled(output.split("\n").filter(Boolean).map(readContainer), wanted)
    if (new Set(found.map(({ compose }) => compose?.project)).size > 1) {
      const choices = found.map(({ name, compose }) => (compose ? `${compose.project}-${compose.service}` : name))
      const hosts = [...new Set(choices)].sort().map((choice) => `docker://${choice}`)
      throw new AmbiguousName(`several projects have that service; say which: ${hosts.join(", ")}`)
    }
    return found
      .map(({ name }) => ({ name, exec: ["docker", "exec", "--interactive", name] }))
      .sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))
  },
}

export const engines: ReadonlyMap<string, Engine> = new Map(Object.entries({ nomad, k8s, docker }))
