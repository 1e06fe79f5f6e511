/** Stack files: ptyard.yaml, Procfile, mprocs.yaml, process-compose.yaml and package.json. */
export * as StackFile from "./stack/file.ts"
export { StackFileError } from "./stack/source.ts"
