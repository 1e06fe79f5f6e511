/** How long a stop gives programs between the polite signal and SIGKILL, unless its caller says otherwise. */
export const defaultGraceMs = 10_000
