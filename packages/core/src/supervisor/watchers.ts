// The lines by which well-known watchers say that they are broken, and sound again. Each is a whole line, as the tool
// prints it after its time stamp; test/watchers checks them against the real tools.
import type { watcherNames } from "./spec.ts"

export interface Rule {
  /** Every line that matters to this rule contains one of these strings. Output with none of them is not decoded. */
  readonly hints?: ReadonlyArray<string>
  readonly on: RegExp
  /** For an `on` that any program might print: a line that must have come before it, since the last verdict. */
  readonly after?: RegExp
  readonly off?: RegExp | undefined
  /** The watcher starts its program afresh, which also ends a problem. */
  readonly relaunch?: RegExp
  /** An earlier line that says more than `on` does. The first of these patterns that finds one decides. */
  readonly causes?: ReadonlyArray<RegExp>
  /** Nothing is served while the problem lasts. A compiler's or a test runner's problem stops nothing else. */
  readonly down: boolean
}

const thrown = /^(?:[\w$]*(?:Error|Exception)|error)(?: \[\w+\])?: \S/

export const watchers: Record<(typeof watcherNames)[number], Rule | Array<Rule>> = {
  tsc: {
    hints: ["Watching for file changes."],
    on: /^Found [1-9]\d* errors?\b.*\. Watching for file changes\.$/,
    off: /^Found 0 errors\. Watching for file changes\.$/,
    causes: [/\berror TS\d+: /],
    down: false,
  },
  // vitest's last line covers only the files that it has just run, while its summary covers all of them. A summary has
  // two spaces after its label, and a progress report has one.
  vitest: {
    hints: ["Test Files", "Tests failed."],
    on: /^(?:Test Files {2}\d+ failed\b|FAIL +Tests failed\. Watching for file changes)/,
    off: /^Test Files {2}\d+ (?:passed|skipped)\b/,
    causes: [/^FAIL +(?!Tests failed\.)\S/, thrown],
    down: false,
  },
  jest: {
    hints: ["Test Suites:", "No tests found related"],
    on: /^Test Suites: \d+ failed, /,
    off: /^(?:Test Suites: (?:\d+ passed, \d+ total|\d+ skipped, .*total)$|No tests found related to files changed)/,
    causes: [/^SyntaxError: \S/, /^● (?!Console$)\S/, /^FAIL +\S/],
    down: false,
  },
  vite: [
    {
      hints: ["[vite]", "Build failed with", "built in "],
      on: /^(?:\[vite\] (?:\(\w+\) )?(?:Internal server error:|Pre-transform error:|server restart failed)|(?:✗ )?Build failed with \d+ errors?:$)/,
      off: /^(?:\[vite\] (?:\(\w+\) )?(?:page reload |hmr update |server restarted\.)|built in \d+ms\.$)/,
      down: false,
    },
    // Before version 8, a build that fails under --watch has no summary.
    {
      hints: ["file: /", "file: \x1b[36m/"],
      on: /^file: \/\S/,
      after: /^build started\.\.\.$/,
      off: /^built in \d+ms\.$/,
      causes: [/^Could not resolve "/, /\bERROR: /, /" is not exported by "/],
      down: false,
    },
  ],
  node: {
    hints: [" running '", "Restarting '"],
    on: /^Failed running '.*'(?:\. Waiting for file changes before restarting\.\.\.)?$/,
    off: /^Completed running '.*'/,
    relaunch: /^Restarting '.*'$/,
    causes: [thrown],
    down: true,
  },
  nodemon: {
    hints: ["[nodemon]"],
    on: /^\[nodemon\] app crashed - waiting for file changes/,
    relaunch: /^\[nodemon\] (?:restarting due to changes|restarting child process)/,
    off: /^\[nodemon\] starting `/,
    causes: [thrown, /\berror TS\d+: /],
    down: true,
  },
}

const builtLines = [
  /Found 0 errors\. Watching for file changes\./, // tsc
  /PASS +Waiting for file changes\.\.\./, // vitest
  /Watch Usage(?:: Press w to show more\.)?/, // jest
  /built in \d+ms\./, // vite build --watch
  /Completed running '.*'(?:\. Waiting for file changes before restarting\.\.\.)?/, // node --watch
  /\[nodemon\] clean exit - waiting for changes before restart/,
]

/** A time stamp before a line, as in `[10:15:02 AM]` and `10:15:02 -`. */
export const timeStamp = /\[?\d{1,2}[:.]\d\d[:.]\d\d(?:\s[AaPp]\.?[Mm]\.?)?(?:\]| -)?/

/**
 * Matches the line by which a watcher says that its work is done. A line behind a runner's label, such as `[0]`, does
 * not match: the runner's other programs may not be ready yet.
 */
export const builtLine = new RegExp(
  `^ ?(?:${timeStamp.source} )?(?:${builtLines.map(({ source }) => source).join("|")}) *\\n`,
  "m",
)
