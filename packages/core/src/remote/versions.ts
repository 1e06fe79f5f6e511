import * as Result from "effect/Result"
import * as SemVer from "effect/SemVer"
import { version } from "../domain/version.ts"

/** Whether another version of ptyard comes before this one. A version that cannot be read does not. */
export const isOlder = (other: string, own: string = version): boolean => {
  const parsed = SemVer.parse(other)
  return Result.isSuccess(parsed) && SemVer.isLessThan(parsed.success, SemVer.parseUnsafe(own))
}
