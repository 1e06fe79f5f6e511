export type { Check, Probe, Restart, Spec, Stack, StackMember } from "./spec.ts"
export { type Handle, layer, stack, type StackHandle, start, type StartError } from "./start.ts"
