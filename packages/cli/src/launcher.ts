#!/usr/bin/env node
// Runs each command from the smallest bundle that has all it needs.
import { runWithCodeCache } from "./code-cache.ts"
import type { CommandName } from "./commands/index.ts"

/** The bundles' file names, which hold their hashes. The build fills them in. */
declare const QUICK_BUNDLE: string
declare const TOOLS_BUNDLE: string

/**
 * `quick` has nothing that is imported late. `tools` has all but the dashboard and the servers. Both have a cache of
 * compiled code, which `full` cannot have.
 */
type Bundle = "quick" | "tools" | "full"

const bundles: Record<string, Bundle> = {
  agent: "tools",
  ask: "tools",
  attach: "tools",
  capture: "tools",
  check: "tools",
  commands: "quick",
  daemon: "quick",
  doctor: "tools",
  down: "tools",
  env: "quick",
  eval: "quick",
  events: "quick",
  exec: "quick",
  export: "tools",
  grep: "quick",
  init: "tools",
  keys: "quick",
  kill: "quick",
  logs: "quick",
  ls: "quick",
  mcp: "full",
  play: "tools",
  port: "quick",
  rename: "quick",
  resize: "quick",
  restart: "quick",
  resume: "quick",
  rm: "quick",
  run: "tools",
  screen: "quick",
  send: "quick",
  serve: "full",
  start: "quick",
  stop: "quick",
  title: "quick",
  up: "tools",
  wait: "quick",
  why: "quick",
  workspaces: "quick",
  worktree: "tools",
} satisfies Record<CommandName, Bundle>

const args = process.argv.slice(2)

const globalFlags = ["--host", "--workspace", "-w"]
const verb = args.find((arg, index) => !globalFlags.includes(arg) && !globalFlags.includes(args[index - 1] ?? "")) ?? ""
// Attaching reads the settings, whose reader is loaded late.
const attaches =
  verb === "attach" || (verb === "start" && args.some((arg) => /^(?:-[a-z]*a[a-z]*|--attach(?:=.*)?)$/.test(arg)))
// So is what draws a screen as an SVG.
const drawsSvg = args.some((arg) => arg.endsWith("svg"))
const opensDashboard =
  verb === "up" &&
  process.stdin.isTTY &&
  process.stdout.isTTY &&
  !args.some((arg) => ["-d", "--detach", "--wait", "--plain", "--json"].includes(arg))
const usual = Object.hasOwn(bundles, verb) ? bundles[verb] : "full"
const bundle = opensDashboard ? "full" : usual === "quick" && (attaches || drawsSvg) ? "tools" : usual

const isTypical = () => verb !== "daemon" && !args.includes("--help")
if (bundle === "full") await import(new URL("main.js", import.meta.url).href)
else if (bundle === "quick") runWithCodeCache(QUICK_BUNDLE, isTypical)
// These commands run little code in common, so each has a cache of its own.
else runWithCodeCache(TOOLS_BUNDLE, isTypical, verb)
