import { Recording, Session } from "@ptyard/core"
import { Effect, Stream } from "effect"
import { expect, test } from "vitest"
import { layers, runOn, sh, shows } from "../../support/layers.ts"

test.for(layers)("a $name session is exported with its size and title", async ({ layer }) => {
  const lines = await runOn(layer, function* () {
    const session = yield* Session.spawn(sh("echo héllo; cat", { title: "demo", size: { cols: 50, rows: 9 } }))
    yield* shows(session, "héllo")
    return yield* Stream.runCollect(Recording.fromSession(session))
  })
  expect(JSON.parse(lines[0])).toMatchObject({ version: 2, width: 50, height: 9, title: "demo" })
  const entries = Effect.runSync(Stream.runCollect(Recording.read(Stream.make(Buffer.from(lines.join("\n"))))))
  expect(entries.map((entry) => (entry.code === "o" ? entry.data : "")).join("")).toContain("héllo")
})
