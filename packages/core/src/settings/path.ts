import { join } from "node:path"
import { absolute, xdgFolder } from "../process/caller.ts"

/** Where the user's settings are: `PTYARD_CONFIG`, or `ptyard/config.yaml` in the XDG config folder. */
export const defaultPath = (): string => {
  const { PTYARD_CONFIG } = process.env
  if (PTYARD_CONFIG) return absolute(PTYARD_CONFIG)
  return join(xdgFolder("XDG_CONFIG_HOME"), "ptyard/config.yaml")
}
