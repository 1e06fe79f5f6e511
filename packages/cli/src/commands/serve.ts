import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { withSessions } from "../connection.ts"
import * as flags from "../flags.ts"

export const serve = Command.make(
  "serve",
  {
    port: flags.maybe(
      flags.parsed(
        flags.text("port", "PORT", "The port; 0 takes any free one (default 7690)"),
        (given) => (/^\d{1,5}$/.test(given) && Number(given) <= 65535 ? Number(given) : undefined),
        () => "a port from 0 to 65535",
      ),
    ),
    listen: flags.maybe(
      flags.parsed(
        flags.text("listen", "ADDRESS", "The address to listen on (default 127.0.0.1)"),
        // To Node, an empty address means every address.
        (given) => given.replace(/^\[(.*)\]$/, "$1") || undefined,
        () => "an address, such as 127.0.0.1 or ::1",
      ),
    ),
    allowHost: flags
      .text("allow-host", "NAME", "Also answer to this name, as behind a proxy; may be repeated")
      .pipe(Flag.atLeast(0)),
    allowOrigin: flags
      .parsed(
        flags.text("allow-origin", "ORIGIN", "Let this site's pages use the routes, with the token; may be repeated"),
        (given) => /^([a-z][a-z\d+.-]*:\/\/[^\s/*?#@]+)\/?$/i.exec(given)?.[1],
        () => "an origin, such as https://app.example or http://localhost:3000",
      )
      .pipe(Flag.atLeast(0)),
    json: flags.toggle("json", "Print {url, token} once listening"),
  },
  ({ port = 7690, listen = "127.0.0.1", ...rest }) =>
    Effect.flatMap(
      Effect.promise(() => import("../serve/server.ts")),
      ({ runServer }) => withSessions(runServer({ port, listen, ...rest })),
    ),
).pipe(
  Command.withDescription("Serve the sessions over HTTP and WebSocket, and to a browser; PTYARD_TOKEN sets the token"),
  Command.withExamples([{ command: "ptyard serve --port 8080" }]),
)
