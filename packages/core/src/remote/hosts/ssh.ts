import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import { InvalidRequest } from "../../domain/errors.ts"
import { readConfig } from "../../runtime/config.ts"
import { commandTransport } from "../command-transport.ts"
import type { Transport } from "../transport.ts"

/** ssh may hand a host's name to a shell (`%h` in a ProxyCommand), so only plain names pass, and none like an option. */
const hostName = /^[\p{L}\p{N}_[](?:[\p{L}\p{N}_.:%+/[\]-]|@(?!-))*$/u

/**
 * What a host's config may ask for a person's login, and the link must do without, as scp does. A terminal or a local
 * command's output would garble the bytes, and a forwarded port would be taken from the login that needs it.
 */
const overrides = ["-T", "-oRemoteCommand=none", "-oPermitLocalCommand=no", "-oClearAllForwardings=yes"]

/** Reaches a host through ssh, or through the command line in `PTYARD_SSH`. */
export const sshTransport = (host: string, prompts = false): Effect.Effect<Transport, InvalidRequest> =>
  Effect.flatMap(readConfig(Config.withDefault(Config.String("PTYARD_SSH"), "")), (commandLine) => {
    if (!hostName.test(host)) return Effect.fail(new InvalidRequest({ message: `"${host}" is not a host name` }))
    const remote = [host, "ptyard", "daemon", "proxy"]
    const custom = commandLine.trim()
    const argv = custom ? ["/bin/sh", "-c", `${custom} "$@"`, "ssh", ...remote] : ["ssh", ...overrides, "--", ...remote]
    return Effect.succeed(commandTransport({ argv, host, prompts }))
  })
