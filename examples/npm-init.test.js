// Tests a real wizard, `npm init`. Run it with `npx vitest run --root examples`.
import { test } from "@ptyard/core/vitest"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"

// The wizard runs in the test's own HOME, so it reads nobody's .npmrc and leaves nothing behind.
const npmInit = (home) => ({ command: "npm", args: ["init", "--offline", "--no-update-notifier"], cwd: home })

const answer = async (wizard, question, text) => {
  await expect(wizard).toShow(question)
  await wizard.send(text, { enter: true })
}

test("npm init refuses a bad name, and writes what it was told", async ({ launch, home }) => {
  const wizard = await launch(npmInit(home))

  await answer(wizard, "package name:", "Not Valid")
  await expect(wizard.getByText("Sorry, name can")).toBeVisible()
  await expect(wizard.getByText("package name:")).toHaveCount(2)
  await wizard.send("demo", { enter: true })
  await answer(wizard, "version:", "2.0.0")

  // Take the default for every other question. A wait sees only what was printed after the last input.
  for (;;) {
    const { index } = await wizard.waitForAny([{ text: "Is this OK?" }, { regex: /^[a-z ]+: (\(.*\) )?$/ }])
    await wizard.keys("Enter")
    if (index === 0) break
  }

  await expect(wizard).toExitWith(0)
  await expect(wizard).toShow("This utility will walk you through", { scrollback: true })
  expect(JSON.parse(readFileSync(join(home, "package.json"), "utf8"))).toMatchObject({ name: "demo", version: "2.0.0" })
})

test("Ctrl-C leaves no package.json, and npm warns in yellow", async ({ launch, home }) => {
  const wizard = await launch(npmInit(home))
  await expect(wizard).toShow("package name:")

  await wizard.keys("C-c")

  await expect(wizard.getByText("warn")).toHaveStyle({ fg: "yellow" })
  await wizard.awaitExit()
  expect(existsSync(join(home, "package.json"))).toBe(false)
})
