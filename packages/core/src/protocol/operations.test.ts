import { SchemaBinary } from "effect/encoding"
import { expect, test } from "vitest"
import { operations } from "./operations.ts"

test.each(Object.entries(operations))("%s has a binary layout", (_, { request, result }) => {
  expect(() => [request, result].map((schema) => SchemaBinary.toCodecDirect(schema))).not.toThrow()
})
