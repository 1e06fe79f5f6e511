// `npm run test:watchers`: installs the pinned tools, then runs them offline.
import { testOffline } from "../support/offline.js"
import { current, older, runners } from "./tools.js"

testOffline("test/watchers/vitest.config.js", [current, older, runners])
