export { type Entry, type Event, type Header, InvalidRecording, type Version } from "./asciicast.ts"
export { play, type PlayOptions } from "./play.ts"
export { read } from "./read.ts"
export { type ExportOptions, fromSession } from "./write.ts"
