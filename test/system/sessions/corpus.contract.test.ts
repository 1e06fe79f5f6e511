import { Session } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { describe, expect, test } from "vitest"
import { cases, corpus } from "../../support/corpus.ts"
import { runOn } from "../../support/layers.ts"

describe.skipIf(!corpus)("public screens (skipped unless PTYARD_CORPUS is set)", () => {
  test("all 84 are there", () => expect(cases).toHaveLength(84))

  test.for(cases)("$name renders through a PTY", async ({ file, stty, size, text }) => {
    const screen = await runOn(LocalSessions.layer, function* () {
      const session = yield* Session.spawn({ command: "sh", args: ["-c", `stty ${stty}; cat "$0"`, file], size })
      yield* session.awaitExit
      return yield* session.screen
    })
    expect(screen.text).toBe(text)
  })
})
