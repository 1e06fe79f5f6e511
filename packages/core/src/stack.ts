/** Stack files: ptyard.yaml, Procfile, mprocs.yaml and process-compose.yaml. */
export * as StackFile from "./stack/file.ts"
export { StackFileError } from "./stack/source.ts"
