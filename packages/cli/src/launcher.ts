#!/usr/bin/env node
// The commands that scripts run in loops come from a bundle of their own, which starts faster.
import { runWithCodeCache } from "./code-cache.ts"
import type { CommandName } from "./commands/index.ts"

/** The bundle's file name, which holds its hash. The build fills it in. */
declare const QUICK_BUNDLE: string

/** The quick bundle cannot import anything late, so it has only the commands that need not. */
const bundles: Record<string, "quick" | "full"> = {
  agent: "full",
  ask: "full",
  attach: "full",
  capture: "full",
  check: "full",
  commands: "quick",
  daemon: "quick",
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
  resume: "quick",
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
} satisfies Record<CommandName, "quick" | "full">

const args = process.argv.slice(2)

const globalFlags = ["--host", "--workspace", "-w"]
const verb = args.find((arg, index) => !globalFlags.includes(arg) && !globalFlags.includes(args[index - 1] ?? "")) ?? ""
// Attaching reads the settings, whose reader is loaded late.
const attaches =
  verb === "attach" || (verb === "start" && args.some((arg) => /^(?:-[a-z]*a[a-z]*|--attach(?:=.*)?)$/.test(arg)))
// So is what draws a screen as an SVG.
const drawsSvg = args.some((arg) => arg.endsWith("svg"))
const isQuick = !attaches && !drawsSvg && bundles[verb] === "quick"
if (isQuick) runWithCodeCache(QUICK_BUNDLE, () => verb !== "daemon" && !args.includes("--help"))
else await import(new URL("main.js", import.meta.url).href)
