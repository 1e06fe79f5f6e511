// `npm run test:agents`: installs the pinned agents, then runs the scenarios offline.
import { testOffline } from "../support/offline.js"
import { agents, folderOf } from "./agents.js"

testOffline(
  "test/agents/vitest.config.js",
  agents.map((agent) => ({ folder: folderOf(agent), packages: { [agent.package]: agent.version } })),
)
