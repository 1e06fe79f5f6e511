import { homedir } from "node:os"
import { isAbsolute, join } from "node:path"
import { absolute } from "../process/caller.ts"

/** Where the user's settings are: `PTYARD_CONFIG`, or `ptyard/config.yaml` in the XDG config folder. */
export const defaultPath = (): string => {
  const { PTYARD_CONFIG, XDG_CONFIG_HOME = "" } = process.env
  if (PTYARD_CONFIG) return absolute(PTYARD_CONFIG)
  return join(isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : join(homedir(), ".config"), "ptyard/config.yaml")
}
