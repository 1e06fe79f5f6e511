import * as Effect from "effect/Effect"
import type { LineMode } from "../process/libc.ts"
import { spawnMasked } from "../process/masked.ts"

/** Asks `stty`, for systems where libc cannot be called. If `stty` fails, gives the mode that a new terminal has. */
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
        .stdout?.on("data", (data) => {
          text += data
        }),
    ).catch(() => {})
    const settings = text.split(/\s+/)
    return { echo: !settings.includes("-echo"), canonical: !settings.includes("-icanon") }
  })
