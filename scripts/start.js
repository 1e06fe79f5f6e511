// `npm start`: sets up, then runs the command as if the user had typed it.
import { delimiter } from "node:path"
import "./setup.js"

const { env } = process
process.chdir(env.INIT_CWD ?? ".")

// Sessions inherit the environment, and what npm adds to it misleads them: nvm refuses to load beside a prefix.
const added =
  /^(INIT_CWD|npm_(command|(node_)?execpath|(lifecycle|package)_.*|config_((local_|global_)?prefix|user_agent|loglevel)))$/
for (const key of Object.keys(env)) if (added.test(key)) delete env[key]
const folders = env.PATH.split(delimiter)
env.PATH = folders.slice(folders.findIndex((folder) => folder.endsWith("node-gyp-bin")) + 1).join(delimiter)

await import("../packages/cli/dist/ptyard.js")
