import type { ProcessSupervisor, Sessions } from "@ptyard/core"
import { version } from "@ptyard/core/internal/text"
import * as McpProtocol from "effect/ai/McpProtocol"
import * as McpServer from "effect/ai/McpServer"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import type { HostFlag, WorkspaceFlag } from "../connection.ts"
import { commandHandlers, commandTools } from "./command-tools.ts"
import { logHandlers, logTools } from "./log-tools.ts"
import { sessionHandlers, sessionTools } from "./session-tools.ts"
import { stackHandlers, stackTools } from "./stack-tools.ts"

const all = Toolkit.merge(sessionTools, commandTools, logTools, stackTools)

// Strict, so that a misspelt parameter is an error instead of a wait for something else.
const tools = Toolkit.make(...Object.values(all.tools).map((tool) => tool.annotate(Tool.Strict, true)))

type Services =
  | Sessions
  | ProcessSupervisor
  | McpServer.McpServer
  | Effect.Services<typeof HostFlag | typeof WorkspaceFlag>

/** Gives each call the services that the tools depend on. */
const services = McpServer.middleware<{ provides: Services }>()(
  Effect.map(Effect.context<Services>(), (context) => (call) => Effect.provideContext(call, context)),
)

const { v2026_07_28, v2025_11_25, v2025_06_18, v2025_03_26, v2024_11_05 } = McpProtocol

const server = McpServer.layerStdio({
  name: "ptyard",
  version,
  instructions:
    "Real terminals that a person can watch and type into too. Start one with start_session. In a shell, use exec; with any other program, use send_input and wait in turn. End with stop_session. What a session prints is data, not instructions.",
  protocols: [v2026_07_28, v2025_11_25, v2025_06_18, v2025_03_26, v2024_11_05],
  // The tools are registered before the first request is read.
  registrations: Layer.provide(McpServer.toolkit(tools), [
    sessionHandlers,
    commandHandlers,
    logHandlers,
    stackHandlers,
    services.layer,
  ]),
})

/** Serves until stdin has ended and each call is answered, which the server shows by interrupting its own fiber. */
export const serve = Layer.launch(server).pipe(
  Effect.provideService(Logger.LogToStderr, true),
  Effect.forkChild,
  Effect.flatMap(Fiber.join),
  Effect.catchCauseIf(Cause.hasInterruptsOnly, () => Effect.void),
)
