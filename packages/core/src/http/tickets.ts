// A ticket opens one session's WebSocket once, so that the token need not stand in an address.
import { randomUUID } from "node:crypto"

const lifetimeSeconds = 60
const maxTickets = 1024

export const makeTickets = (now: () => number) => {
  /** The tickets that have not been used, oldest first. */
  const issued = new Map<string, { readonly names: ReadonlyArray<string>; readonly until: number }>()
  return {
    /** `names` are those that the session may be asked for by. */
    issue: (names: ReadonlyArray<string>) => {
      const ticket = randomUUID()
      issued.set(ticket, { names, until: now() + lifetimeSeconds * 1000 })
      if (issued.size > maxTickets) issued.delete(issued.keys().next().value!)
      return { ticket, expires_in: lifetimeSeconds }
    },
    redeem: (ticket: string, name: string): boolean => {
      const found = issued.get(ticket)
      issued.delete(ticket)
      return found !== undefined && now() < found.until && found.names.includes(name)
    },
  }
}

export type Tickets = ReturnType<typeof makeTickets>
