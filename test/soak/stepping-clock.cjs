// Preloaded into the soak's daemons and its client, this sets their wall clock an hour back or ahead every few seconds.
// The monotonic clock is the same in all processes, so they agree on the time.
const periodNs = 7_000_000_000n
const offsetsMs = [0, -3_600_000, 3_600_000]

const realNow = Date.now
Date.now = () => realNow() + offsetsMs[Number((process.hrtime.bigint() / periodNs) % 3n)]
