import "./runtime/bundled-require.ts"

/** Sessions over HTTP and WebSocket, on the routes of opencode's PTY API. */
export * as SessionsHttp from "./http/index.ts"
