// The environment of what the dashboard starts. The dashboard's own environment is that of the project it was opened in,
// with whatever direnv, a virtual environment or an `export` has put there, and must not reach another project.
import { Workspaces } from "@ptyard/core"
import { currentFolder, isWithin, realPathOrSelf } from "@ptyard/core/internal/system"
import { homedir } from "node:os"
import { isAbsolute } from "node:path"

type Env = Readonly<Record<string, string>>

/** The variables that describe the person, their login and their machine, and no project. */
const personal = new RegExp(
  `^(?:${[
    "HOME|USER|LOGNAME|SHELL|ZDOTDIR|TMPDIR|TZ|LANG|LANGUAGE|LC_.*|LOCALE_ARCHIVE|XDG_.*|__CF_USER_TEXT_ENCODING",
    "EDITOR|VISUAL|PAGER|BROWSER|NO_COLOR|TERMINFO|TERMINFO_DIRS",
    "DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|WSL_.*|WSLENV",
    "SSH_AUTH_SOCK|SSH_AGENT_PID|SSH_CONNECTION|SSH_CLIENT|GNUPGHOME|KRB5CCNAME",
    "(?:HTTPS?|ALL|NO)_PROXY|(?:https?|all|no)_proxy|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS",
    "PTYARD_(?:HOME|CONFIG|DETACH_KEY)",
  ].join("|")})$`,
)

/** What is left of an environment without the project in `folder`: the personal variables, and the rest of the `PATH`. */
export const withoutProject = (env: NodeJS.ProcessEnv, folder: string | null): Env => {
  const roots = [folder, env.VIRTUAL_ENV, env.CONDA_PREFIX].flatMap((root) => (root ? realPathOrSelf(root) : []))
  const isOutside = (entry: string) => isAbsolute(entry) && !roots.some((root) => isWithin(root, realPathOrSelf(entry)))
  const kept = Object.entries(env).flatMap(([name, value = ""]) =>
    personal.test(name) ? [[name, value] as const] : [],
  )
  const path = env.PATH?.split(":").filter(isOutside).join(":")
  return { ...Object.fromEntries(kept), PATH: path || "/usr/local/bin:/usr/bin:/bin" }
}

/**
 * The `baseEnv` for a program in the workspace with this folder. It is undefined, which stands for this process's whole
 * environment, in the dashboard's own workspace, and everywhere if the dashboard was opened in the home folder.
 */
export const baseEnvFor = (folder: string | null): Env | undefined => {
  const own = Workspaces.folderOf()
  // After a start in a deleted folder, only PWD still says where the environment is from.
  const places = [currentFolder(), process.env.PWD].flatMap((place) => (place ? realPathOrSelf(place) : []))
  const isFromHome = places.every((place) => place === realPathOrSelf(homedir()))
  return folder === own || isFromHome ? undefined : withoutProject(process.env, own)
}
