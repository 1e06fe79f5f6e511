import { expect, it } from "vitest"
import { makeEmulator } from "../terminal/emulator/emulator.ts"
import { findQuestion } from "./question.ts"

const ask = (output, printed = 1000) => {
  const screen = makeEmulator({ cols: 60, rows: 12 })
  screen.write(Buffer.from(output.replaceAll("\n", "\r\n")))
  return findQuestion({ lines: screen.lines(), cols: 60, cursor: screen.cursor(), printed, ...screen.modes() })
}

it.each([
  "Do you want to continue? [Y/n] ",
  "Overwrite (y/n)? ",
  "Proceed ([y]/n)? ",
  "Are you sure you want to continue connecting (yes/no/[fingerprint])? ",
  "(1/2) Stage this hunk [y,n,q,a,d,e,?]? ",
  "rm: remove regular file 'f'? ",
  "What is your name? ",
  "Ok to proceed? (y) ",
  "package name: (demo) ",
  "Country Name (2 letter code) [AU]:",
  "[sudo] password for dev: ",
  "dev@example.org's password: ",
  "  Enter a value: ",
  "Press any key to continue...",
  "Continue? [y/N]\n",
  "Which one do you want?\n",
  "? Project name › app",
  "¿Continuar? ",
  "#? ",
])("asks: %j", (output) => expect(ask(`earlier\n${output}`)).toBe(output.trim()))

it("finds the question above a menu or a field", () => {
  expect(ask("? Pick a colour (Use arrow keys)\n❯ red\n  green")).toBe("? Pick a colour (Use arrow keys)")
  expect(ask("◆  Framework\n│  ● React\n│  ○ Vue\n└\n")).toBe("◆  Framework")
  expect(ask("┌  wizard\n│\n◆  Project name\n│  app\n└\n")).toBe("◆  Project name")
})

it.each([
  "",
  "$ ",
  "dev@box:~/src$ ",
  "dev@box:~/src: ",
  "bash-5.2# ls what?",
  "~/src main ? ❯ ",
  "box% echo [y/N]",
  ">>> if x:",
  "> ",
  "In [1]: ",
  "(Pdb) ",
  ":",
  "Continue? [y/N] y\n",
  "Continue? [y/N]\n$ ",
  "Listening on:\n",
  "Downloading index: ",
  "GET /search?\n",
  "press h + enter to show help\n",
  "Press Ctrl+C to stop\n",
  " › Press Enter to trigger a test run.\n",
  "\x1b[?1049hwhy is this so?",
  "? Pick\n❯ red\n  green\ndone\n",
  "◆  Installed\n│\n└  Done\n",
])("asks nothing: %j", (output) => expect(ask(output)).toBeUndefined())

it("a question that is older than the last input has been answered", () => {
  expect(ask("Continue? [y/N] \n", 2)).toBeUndefined()
})
