import { Unicode11Addon } from "@xterm/addon-unicode11"

type Host = Parameters<Unicode11Addon["activate"]>[0]
type Provider = { wcwidth(code: number): number }

let provider: Provider | undefined

/** How many columns the emulator gives a character: 0, 1 or 2. */
export const widthOf = (code: number): number => {
  // The addon hands over its table only by registering it, which is all that it asks of a terminal.
  if (!provider)
    new Unicode11Addon().activate({
      unicode: { register: (table: Provider) => void (provider = table) },
    } as unknown as Host)
  return provider?.wcwidth(code) ?? 1
}
