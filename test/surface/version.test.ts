import { version } from "@ptyard/core/internal/text"
import { expect, test } from "vitest"
import root from "../../package.json" with { type: "json" }
import cli from "../../packages/cli/package.json" with { type: "json" }
import core from "../../packages/core/package.json" with { type: "json" }
import dashboard from "../../packages/dashboard/package.json" with { type: "json" }

test.for([root, cli, core, dashboard])("$name has the version that the daemon announces", (manifest) => {
  expect(manifest.version).toBe(version)
})

test("the dashboard asks for the core of its own version, whose internals it uses", () => {
  expect(dashboard.peerDependencies["@ptyard/core"]).toBe(version)
})

test("the command installs the node-pty that core is written against", () => {
  expect(root.dependencies["node-pty"]).toBe(core.dependencies["node-pty"])
})
