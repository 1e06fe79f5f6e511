// A program runs with the folder, environment and limits of whoever asked for it: this process's, or on another host
// those of the proxy there.
import { posix } from "node:path"
import type { AttachRequest, Program, RestartRequest } from "../domain/requests.ts"
import { absolute, fromCaller } from "../process/caller.ts"
import type { DaemonGreeting } from "../protocol/greeting.ts"
import { operations } from "../protocol/operations.ts"
import type { UpRequest } from "../supervisor/service.ts"

/** The parts of requests that depend on who the caller is. */
export type CallerFields = RestartRequest & Program & AttachRequest & Partial<Pick<UpRequest, "stack">>

/** Fills in what a request leaves to its caller. `proxy` is the caller on another host, as its greeting describes it. */
export const withCaller = (name: string, request: CallerFields, proxy: DaemonGreeting["caller"]) => {
  const fill = <P extends Program>(program: P) => {
    if (!proxy) return fromCaller(program)
    const { cwd = ".", baseEnv = proxy.env, inherit: given } = program
    const inherit = { ...proxy.inherit, ...given, limits: { ...proxy.inherit?.limits, ...given?.limits } }
    return { ...program, cwd: posix.resolve(proxy.cwd, cwd), baseEnv, inherit }
  }
  if (name === "up" && request.stack) {
    const {
      cwd: folder,
      baseEnv,
      inherit,
    } = fill({ ...request, cwd: proxy ? request.stack.folder : absolute(request.stack.folder) })
    return { ...request, baseEnv, inherit, stack: { ...request.stack, folder } }
  }
  if (operations[name]?.about === "new") return fill(request)
  if (name === "restart" || name === "restartStack") {
    if (request.program) return { ...request, program: fill(request.program) }
    const { baseEnv, inherit } = fill(request)
    return { ...request, baseEnv, inherit }
  }
  // This process's ssh agent reaches another host as the agent that ssh forwards.
  return proxy && request.sshAgent ? { ...request, sshAgent: proxy.env.SSH_AUTH_SOCK } : request
}
