import { closest, distance } from "fastest-levenshtein"

/** Whether a word is the start of a longer one, or has some of its letters from the first to the last, as `cmd` has. */
const isShortFor = (word: string, full: string) => {
  if (word === "") return false
  let found = 0
  for (const letter of full) if (letter === word[found]) found++
  return full.startsWith(word) || (found === word.length && word[0] === full[0] && word.at(-1) === full.at(-1))
}

/** The ending `; did you mean "api"?` for an error about `word`, or nothing when no candidate is near. */
export const didYouMean = (word: string, candidates: ReadonlyArray<string>): string => {
  if (candidates.length === 0 || word.length > 256) return ""
  const best = candidates.find((each) => isShortFor(word, each)) ?? closest(word, candidates)
  const near = isShortFor(word, best) || distance(word, best) <= Math.max(2, word.length / 2)
  return near ? `; did you mean "${best}"?` : ""
}
