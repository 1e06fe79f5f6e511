import { expect, it } from "vitest"
import { withoutProject } from "./environment.ts"

it("keeps a person's variables for another project, and none of this project's", () => {
  const personal = { HOME: "/home/me", LC_ALL: "C", SSH_AUTH_SOCK: "/run/agent", PTYARD_HOME: "/run/ptyard" }
  const env = {
    ...personal,
    DATABASE_URL: "postgres://shop",
    DIRENV_DIFF: "x",
    VIRTUAL_ENV: "/venvs/shop",
    PATH: "/src/shop/node_modules/.bin:/venvs/shop/bin:bin:/src/shop-tools:/usr/bin",
  }
  expect(withoutProject(env, "/src/shop")).toEqual({ ...personal, PATH: "/src/shop-tools:/usr/bin" })
})
