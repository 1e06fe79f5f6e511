import { SchemaBinary } from "effect/encoding"
import { test, expect } from "vitest"
import { methods } from "./operations.ts"
test.each(Object.entries(methods))("%s has a binary layout", (_, { request, result }) => {
  expect(() => [request, result].map((schema) => SchemaBinary.toCodecDirect(schema))).not.toThrow()
})
