import type { Modes } from "@ptyard/core"
import { parseDetachKey } from "@ptyard/core/internal/terminal"
import { usePaste, useStdin, useStdout } from "ink"
import type { Readable } from "node:stream"
import { useEffect, useEffectEvent, useMemo, useReducer } from "react"
import type { Bytes } from "../tty/input.ts"
import { mirror } from "../tty/modes.ts"
import type { Connection } from "./connection.ts"
import { takeKeys } from "./take-keys.ts"

interface KeyOptions {
  readonly isActive: boolean
  readonly appKeys: ReadonlyArray<string>
  /** The modes of the screen that is drawn. */
  readonly modes: Modes | undefined
  readonly onTyped: () => void
}

const keyNamed = (name: string) => {
  const key = parseDetachKey(name)
  if (!key) throw new TypeError(`unknown key "${name}" in appKeys; use a name such as C-o, Tab or F2`)
  return key
}

/** Sends the keyboard to a session while `isActive`. */
export const useKeys = (connection: Connection, options: KeyOptions): void => {
  const { stdin, isRawModeSupported } = useStdin()
  const { stdout } = useStdout()
  const isActive = options.isActive && isRawModeSupported
  // The keys are taken anew when the names change, and not for each new array.
  const names = JSON.stringify(options.appKeys)
  const appKeys = useMemo(() => (JSON.parse(names) as Array<string>).map(keyNamed), [names])
  const onTyped = useEffectEvent(options.onTyped)
  // Counts the app's keys. What was typed after such a key is read again once React has shown the key's effect.
  const [appKeyCount, onAppKey] = useReducer((count: number) => count + 1, 0)

  // Has Ink turn on raw mode and bracketed paste. No paste reaches the handler.
  usePaste(() => {}, { isActive })

  useEffect(() => {
    if (!isActive) return
    const type = (bytes: Bytes) => {
      onTyped()
      connection.type(bytes)
    }
    return takeKeys(stdin as Readable, { appKeys, modes: connection.modes, type, onAppKey })
  }, [isActive, stdin, connection, appKeys, appKeyCount])

  // Arrows are translated instead of mirrored, and the mouse stays the app's.
  const modes: Modes | undefined =
    isActive && options.modes ? { ...options.modes, applicationCursor: false, mouse: "none" } : undefined
  const [turnOn, turnOff] = [mirror(undefined, modes), mirror(modes, undefined)]
  useEffect(() => {
    if (turnOn === "") return
    stdout.write(turnOn)
    return () => {
      stdout.write(turnOff)
    }
  }, [stdout, turnOn, turnOff])
}
