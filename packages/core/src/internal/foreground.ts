// For the command: what a stack in the foreground needs beside its sessions. It is not part of the public API.
export { serveForeground } from "../daemon/foreground.ts"
