#!/usr/bin/env node
// Runs a command from the small bundle if that has all it needs, and else from the full one.
import { runWithCodeCache } from "./code-cache.ts"
import type { CommandName } from "./commands/index.ts"
import type { QuickCommandName } from "./commands/quick.ts"

/** The bundles' file names, which hold their hashes. The build fills them in. */
declare const QUICK_BUNDLE: string
declare const FULL_BUNDLE: string

/** The quick bundle has only its own commands, and nothing that they import late. */
const bundles: Record<string, "quick" | "full"> = {
  agent: "full",
  ask: "full",
  attach: "full",
  capture: "full",
  check: "full",
  commands: "quick",
  daemon: "full",
  doctor: "full",
  down: "full",
  env: "quick",
  eval: "quick",
  events: "quick",
  exec: "quick",
  export: "full",
  grep: "quick",
  init: "full",
  keys: "quick",
  kill: "quick",
  logs: "quick",
  ls: "quick",
  mcp: "full",
  play: "full",
  port: "quick",
  rename: "quick",
  resize: "quick",
  restart: "quick",
  resume: "full",
  rm: "quick",
  run: "full",
  screen: "quick",
  send: "quick",
  serve: "full",
  start: "quick",
  stop: "quick",
  title: "quick",
  up: "full",
  wait: "quick",
  why: "quick",
  workspaces: "quick",
  worktree: "full",
} satisfies { [Name in CommandName]: Name extends QuickCommandName ? "quick" : "full" }

const args = process.argv.slice(2)

const globalFlags = ["--host", "--workspace", "-w"]
const word = args.find((arg, index) => !globalFlags.includes(arg) && !globalFlags.includes(args[index - 1] ?? ""))
const verb = word !== undefined && Object.hasOwn(bundles, word) ? word : undefined

// Attaching reads the settings, whose reader is imported late. So is what draws a screen as an SVG.
const attaches = verb === "start" && args.some((arg) => /^(?:-[a-z]*a[a-z]*|--attach(?:=.*)?)$/.test(arg))
const drawsSvg = args.some((arg) => arg.endsWith("svg"))
const listsAllCommands = args.some((arg) => arg.startsWith("--completions"))
const isQuick = verb !== undefined && bundles[verb] === "quick" && !attaches && !drawsSvg && !listsAllCommands

const isTypical = () => (verb !== undefined || word === undefined) && !args.includes("--help")
if (isQuick) runWithCodeCache(QUICK_BUNDLE, isTypical)
// The other commands run little code in common, so each has a cache of its own.
else runWithCodeCache(FULL_BUNDLE, isTypical, verb ?? "dashboard")
