import { ExecFailed } from "../../domain/errors.ts"
import { printable } from "../../text/printable.ts"
import type { SessionView } from "../../wait/subject.ts"

/** The failure of an `exec` or an `eval`, with the screen. In its message, `why` follows the session's name. */
export const execFailed = (
  { info, screen }: SessionView,
  reason: ExecFailed["reason"],
  why: string,
  { output = "", exitCode = null }: Partial<Pick<ExecFailed, "output" | "exitCode">> = {},
): ExecFailed =>
  new ExecFailed({
    id: info.id,
    reason,
    output,
    exitCode,
    screen: screen.read().text,
    message: printable(`"${info.name}" ${why}`),
  })
