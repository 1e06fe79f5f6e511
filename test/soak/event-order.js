const stateOf = (info) => ({ run: info.run, exited: info.status === "exited" })

/** Whether an event may follow what is known of its session. */
const fits = (state, { type, properties: { info } }) => {
  if (type === "pty.missed") return false
  if (type === "pty.created" || !state) return type === "pty.created" && !state
  if (type === "pty.exited") return !state.exited
  if (type === "pty.deleted") return state.exited
  if (info.run !== state.run) return state.exited && info.run === state.run + 1
  return !state.exited || info.status === "exited"
}

/** Checks one daemon's events: created first, one exit for each run before the next, and deleted last. */
export const makeEventChecker = (fault) => {
  const known = new Map()
  return (event) => {
    const { type, properties } = event
    // Another daemon has taken over, and lists its sessions next.
    if (type === "pty.missed" && properties.count === 0) return known.clear()
    if (type === "pty.listed") return properties.sessions.forEach((each) => known.set(each.id, stateOf(each)))
    const { info, id = info?.id } = properties
    const state = known.get(id)
    if (!fits(state, event)) fault(`${type} of ${id} came after ${JSON.stringify(state)}`)
    if (type === "pty.deleted") known.delete(id)
    else if (type === "pty.exited") known.set(id, { ...state, exited: true })
    else if (info && info.run !== state?.run) known.set(id, stateOf(info))
  }
}
