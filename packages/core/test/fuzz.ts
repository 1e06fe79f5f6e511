/** The same cases on every run. PTYARD_FUZZ=N tries N times as many, from another seed. */
export const runs = (count) => {
  const factor = Number(process.env.PTYARD_FUZZ ?? 1)
  return { seed: factor, numRuns: count * factor }
}
