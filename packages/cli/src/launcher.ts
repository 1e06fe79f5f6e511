#!/usr/bin/env node
// The commands that scripts run in loops come from a bundle of their own, which starts faster.
import { runWithCodeCache } from "./code-cache.ts"

/** The bundle's file name, which holds its hash. The build fills it in. */
declare const QUICK_BUNDLE: string

/** That bundle cannot import anything late, and these commands need not, except `screen` for an SVG. */
const quickCommands =
  "commands daemon events exec grep keys kill logs ls rename resize restart resume rm screen send start stop title wait why"

const args = process.argv.slice(2)

const verb = args.find((arg, index) => arg !== "--host" && args[index - 1] !== "--host") ?? ""
// Attaching reads the settings, whose reader is loaded late.
const attaches =
  verb === "attach" || (verb === "start" && args.some((arg) => /^(?:-[a-z]*a[a-z]*|--attach(?:=.*)?)$/.test(arg)))
const isQuick = !attaches && quickCommands.split(" ").includes(verb) && !args.some((arg) => arg.endsWith("svg"))
if (isQuick) runWithCodeCache(QUICK_BUNDLE, () => verb !== "daemon" && !args.includes("--help"))
else await import(new URL("main.js", import.meta.url).href)
