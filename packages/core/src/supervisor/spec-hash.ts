// Compares settings by what they mean, since a spec that was saved and loaded spells its durations and gaps differently.
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { hash } from "node:crypto"
import { isDeepStrictEqual } from "node:util"
import { ProcessSpec } from "./spec.ts"

const encode = Schema.encodeOption(Schema.toCodecJson(ProcessSpec))

const canonical = (_: string, value: unknown) =>
  value && typeof value === "object" && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
    : (value ?? undefined)

/** A hash of a spec's settings. Undefined for a spec with a `Schedule`, which cannot be saved either. */
export const hashOf = (spec: ProcessSpec): string | undefined =>
  Option.getOrUndefined(Option.map(encode(spec), (json) => hash("sha256", JSON.stringify(json, canonical))))

export const isSameSpec = (a: ProcessSpec | undefined, b: ProcessSpec): boolean => {
  if (a === undefined || isDeepStrictEqual(a, b)) return a !== undefined
  const first = hashOf(a)
  return first !== undefined && first === hashOf(b)
}
