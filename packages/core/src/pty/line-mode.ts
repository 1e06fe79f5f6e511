import * as Effect from "effect/Effect"
import { spawnMasked } from "../process/masked.ts"

/** How the kernel treats input: whether it echoes it, and whether it holds it back until the end of a line. */
export interface LineMode {
  readonly echo: boolean
  readonly canonical: boolean
}

/** Asks `stty`, since Node cannot read a terminal's settings. If that fails, the answer is a new terminal's. */
export const readLineMode = (slavePath: string): Effect.Effect<LineMode> =>
  Effect.promise(async () => {
    let text = ""
    await new Promise((resolve) =>
      // By path: a descriptor given to a child as stdin would have its blocking mode changed.
      spawnMasked("stty", [process.platform === "linux" ? "-F" : "-f", slavePath, "-a"], {
        cwd: "/",
        env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}`, LC_ALL: "C" },
        stdio: ["ignore", "pipe", "ignore"],
      })
        .on("error", resolve)
        .on("close", resolve)
        .stdout?.on("data", (data) => (text += data)),
    ).catch(() => {})
    const settings = text.split(/\s+/)
    return { echo: !settings.includes("-echo"), canonical: !settings.includes("-icanon") }
  })
