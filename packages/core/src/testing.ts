/** `Sessions` on scripted programs, for testing your own code without processes, and on virtual time. */
export * as TestSessions from "./testing/test-sessions.ts"
