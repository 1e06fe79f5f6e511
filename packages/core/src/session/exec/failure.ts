import { ExecFailed } from "../../domain/errors.ts"
import { printable } from "../../text/printable.ts"
import type { SessionView } from "../../wait/subject.ts"

/** `why` follows the session's name. */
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
