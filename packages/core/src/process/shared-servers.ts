// Servers that one program starts in passing, and that other programs then use. A stop that ended such a server would
// end the work of those programs too.
import { basename } from "node:path"
import { descendantsOf, type ProcessRow } from "./row.ts"

// Where `ps` is the source, a name is the first word of the command line, which these programs rewrite.
const multiplexers = /^(?:tmux(?:: server|:)?|screen(?:-[\d.]+)?|zellij)$/i
const agents = /^(?:ssh-agent|gpg-agent|dirmngr|keyboxd)$/

/**
 * The servers that coding agents and build tools start on first use, by their command lines. Most of them are the same
 * program as their clients, or only `java` or `node`.
 */
const daemons = [
  /^codex app-server (?:.* )?(?:--managed-daemon|daemon pid-update-loop)/,
  // Claude Code's own installer names the program after its version.
  /^(?:claude(?:\.exe)?|[\d.]+) daemon run --origin /,
  /^turbo (?:--skip-infer )?daemon\b/,
  /\/nx\/(?:dist\/)?src\/daemon\/server\/start\.js$/,
  / org\.gradle\.launcher\.daemon\.bootstrap\.GradleDaemon\b/,
  /^adb (?:.* )?fork-server server\b/,
  /^sccache$/,
  // watchman's server can have the command line of the client that it was forked from.
  /^watchman(?: |$)/,
]

/** A folder's name may have blanks in it, so the program is taken without its folder. */
const isDaemon = ({ argv }: ProcessRow) => {
  const [program = "", ...args] = argv()
  const line = [basename(program), ...args].join(" ")
  return daemons.some((pattern) => pattern.test(line))
}

const isMultiplexer = ({ name }: ProcessRow) => multiplexers.test(name)

/** ssh gives itself the title `ssh: PATH [mux]` when it persists. Without that, only its options tell. */
const isSshMaster = ({ name, argv }: ProcessRow) =>
  /^ssh:?$/.test(name) &&
  /\[mux\]| -[46AaCfGgKkNnqsTtVvXxYy]*M| (?:-o)?[Cc]ontrol[Mm]aster[= ](?:yes|auto|ask)/.test(argv().join(" "))

const isListed = ({ name, argv }: ProcessRow, names: ReadonlyArray<string>) =>
  names.length > 0 && [name, ...argv().map((word) => basename(word))].some((word) => names.includes(word))

const pipesOf = ({ pipeAt }: ProcessRow) => new Set(Array.from({ length: 16 }, (_, fd) => pipeAt?.(fd) ?? []).flat())

/** The proxy that carries a master's connection is not its child, but shares a pipe with it for each direction. */
const proxiesOf = (master: ProcessRow, rows: ReadonlyArray<ProcessRow>) => {
  const pipes = [...pipesOf(master)]
  return rows.filter((row) => [...pipesOf(row)].filter((pipe) => pipes.includes(pipe)).length >= 2)
}

/** What is known of a tree beside its members. */
interface TreeFacts {
  /** The names of further shared servers, as the user has listed them. */
  readonly names: ReadonlyArray<string>
  /** Whether a process is known to be the tree's own, or known to be shared. */
  readonly isOwn: (row: ProcessRow) => boolean
  readonly isShared: (row: ProcessRow) => boolean
  /** Whether a process came after the tree's own program had ended. */
  readonly isLate: (row: ProcessRow) => boolean
}

/** The shared servers among a tree's members, and all that are to be spared with them. */
export const findShared = (members: ReadonlyArray<ProcessRow>, { names, isOwn, isShared, isLate }: TreeFacts) => {
  const pids = new Set(members.map(({ pid }) => pid))
  const isOrphan = ({ parent }: ProcessRow) => !pids.has(parent)
  const open = members.filter((row) => !isOwn(row))
  const detached = open.filter((row) => row.foregroundGroup <= 0 || isOrphan(row))
  const hasPanes = detached.some(isMultiplexer)
  // A process that detaches from a pane has no tie to the multiplexer but its environment. If it hides its environment,
  // the only sign is that it started late.
  const cameFromPane = (row: ProcessRow) =>
    isOrphan(row) && (row.isFromPane || (hasPanes && row.tags.length === 0 && isLate(row)))
  const isServer = (row: ProcessRow) =>
    isMultiplexer(row) || agents.test(row.name) || isSshMaster(row) || isDaemon(row) || isListed(row, names)

  const roots = detached.filter((row) => isShared(row) || isServer(row) || cameFromPane(row))
  const spared = new Set([...roots, ...roots.filter(isSshMaster).flatMap((master) => proxiesOf(master, open))])
  const rootLimitTags = new Set([undefined, ...roots.map(({ limitTag }) => limitTag)])
  for (const row of spared) {
    const inItsSession = open.filter(({ session }) => session === row.pid)
    // A different limit tag is that of a tree which began under the server, as with `ptyard run` in a pane.
    const inItsTree = rootLimitTags.has(row.limitTag) ? [] : open.filter(({ limitTag }) => limitTag === row.limitTag)
    for (const other of [...descendantsOf(row, open), ...inItsSession, ...inItsTree]) spared.add(other)
  }
  const sparedPids = new Set(Array.from(spared, ({ pid }) => pid))
  const servers = roots.filter(
    ({ pid, parent, session }) => !sparedPids.has(parent) && (session === pid || !sparedPids.has(session)),
  )
  return { servers, spared }
}
