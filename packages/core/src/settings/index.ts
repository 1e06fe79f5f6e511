export { load, type Loaded } from "./file.ts"
export { defaultPath } from "./path.ts"
