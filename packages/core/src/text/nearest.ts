import { closest, distance } from "fastest-levenshtein"

/** The ending `; did you mean "api"?` for an error about `word`, or nothing when no candidate is near. */
export const didYouMean = (word: string, candidates: ReadonlyArray<string>): string => {
  if (candidates.length === 0 || word.length > 256) return ""
  const best = candidates.find((each) => word !== "" && each.startsWith(word)) ?? closest(word, candidates)
  const near = best.startsWith(word) || distance(word, best) <= Math.max(2, word.length / 2)
  return near ? `; did you mean "${best}"?` : ""
}
