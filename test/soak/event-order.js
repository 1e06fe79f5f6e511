/** Checks one daemon's events: created first, one exit for each run before the next, and deleted last. */
export const makeEventChecker = (fault) => {
  const known = new Map()
  const stateOf = (info) => ({ run: info.run, exited: info.status === "exited" })
  return ({ type, properties }) => {
    const { info, id = info?.id } = properties
    const state = known.get(id)
    const expect = (holds) => holds || fault(`${type} of ${id} came after ${JSON.stringify(state)}`)
    if (type === "pty.listed") properties.sessions.forEach((each) => known.set(each.id, stateOf(each)))
    else if (type === "pty.created") expect(!state) && known.set(id, stateOf(info))
    else if (type === "pty.exited") expect(state?.exited === false) && (state.exited = true)
    else if (type === "pty.deleted") expect(state?.exited) && known.delete(id)
    else if (type === "pty.missed") fault("events were missed")
    else if (info.run !== state?.run)
      expect(state?.exited && info.run === state.run + 1) && known.set(id, stateOf(info))
    else expect(!state.exited || info.status === "exited")
  }
}
