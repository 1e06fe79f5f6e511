/** How long a daemon keeps ended sessions, and how many bytes their files may take in all. */
export interface Keep {
  readonly days: number
  readonly size: number
}

export const defaultKeep: Keep = { days: 30, size: 2 * 1024 ** 3 }
