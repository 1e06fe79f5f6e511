import type { Info } from "../domain/info.ts"

/** What to tell the person who has just started or ended a session. */
export const remarksOn = ({ name, status, killed = [], spared = [], withheld = [] }: Info): Array<string> => [
  ...(killed.length > 0
    ? [`killed ${killed.join(", ")} of "${name}", which had not ended when the grace period ran out`]
    : []),
  ...(spared.length > 0 ? [`spared ${spared.join(", ")}, which "${name}" started and others may share`] : []),
  ...(withheld.length > 0 && status === "running"
    ? [`"${name}" runs without ${withheld.join(", ")}; "ptyard doctor" says what to do`]
    : []),
]
