export { add, type Added, type AddRequest, type Report } from "./add.ts"
export { remove, type Removed, type RemoveRequest } from "./remove.ts"
export { type Handle, make, type MakeRequest } from "./scoped.ts"
