import { expect, test } from "vitest"
import { findShared } from "./shared-servers.ts"

const facts = { names: [], isOwn: ({ pid }) => pid === 10, isShared: () => false, isLate: () => false }

/** Whether a child of a session's program is spared. Unless it `isAttached`, it has left the terminal. */
const isSpared = (line, isAttached = false) => {
  const argv = line.split(" ").map((word) => word.replaceAll("␣", " "))
  const common = { name: "any", tags: ["tag"], argv: () => argv }
  const program = { ...common, pid: 10, parent: 1, session: 10, foregroundGroup: 10 }
  const child = { ...common, pid: 11, parent: 10, session: isAttached ? 10 : 11, foregroundGroup: isAttached ? 10 : -1 }
  return findShared([program, child], facts).spared.has(child)
}

test.each([
  "/Users/A␣B/.codex/bin/codex app-server --listen unix:// --managed-daemon",
  "/home/a/.codex/bin/codex app-server daemon pid-update-loop",
  "/app/node_modules/turbo-linux-64/bin/turbo --skip-infer daemon",
  "/usr/bin/node /app/node_modules/nx/dist/src/daemon/server/start.js",
  "/opt/jdk/bin/java -cp launcher.jar org.gradle.launcher.daemon.bootstrap.GradleDaemon 9.1.0",
  "watchman watch-project .",
  "/app/bin/claude.exe daemon run --origin transient",
  "adb -L tcp:5037 fork-server server --reply-fd 4",
  "/usr/bin/sccache",
])("%s is shared once it has detached", (line) => {
  expect([isSpared(line), isSpared(line, true)]).toEqual([true, false])
})

test.each([
  "codex app-server --listen stdio://",
  "codex exec start the app-server daemon",
  "turbo run daemon",
  "watchman-make -p *.c -t all",
  "java -cp gradle-wrapper.jar org.gradle.wrapper.GradleWrapperMain bootRun",
  "sccache rustc main.rs",
])("%s is not shared", (line) => {
  expect(isSpared(line)).toBe(false)
})
