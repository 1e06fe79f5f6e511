/** What one of the doctor's checks has found. With `warning` ptyard works, but not all of it; with `failed` it does not. */
export interface Finding {
  readonly check: string
  readonly status: "ok" | "warning" | "failed"
  readonly found: string
  /** What to do about a warning or a failure. */
  readonly advice: string | null
}

export const findingsOf = (check: string) => ({
  ok: (found: string): Finding => ({ check, status: "ok", found, advice: null }),
  warning: (found: string, advice: string): Finding => ({ check, status: "warning", found, advice }),
  failed: (found: string, advice: string): Finding => ({ check, status: "failed", found, advice }),
})
