export { openApi } from "./api.ts"
export { refuseForeign } from "./guard.ts"
export { layer } from "./routes.ts"
export type { Options } from "./options.ts"
