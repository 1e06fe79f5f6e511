import { BlockList, isIPv6 } from "node:net"

const loopback = new BlockList()
loopback.addSubnet("127.0.0.0", 8)
loopback.addAddress("::1", "ipv6")

/** The warning that listening on an IP address deserves, if any. */
export const warningFor = (address: string): string | undefined =>
  loopback.check(address, isIPv6(address) ? "ipv6" : "ipv4")
    ? undefined
    : `warning: other machines can reach ${address}. Whoever has the token can run programs as you, ` +
      "and plain HTTP does not hide it; prefer an ssh tunnel, or a proxy with TLS"

const wildcards = new Map([
  ["0.0.0.0", "127.0.0.1"],
  ["::", "::1"],
])

/** Where this machine reaches a server that listens on an IP address. */
export const urlOf = (address: string, port: number): string => {
  const host = wildcards.get(address) ?? address
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`
}
