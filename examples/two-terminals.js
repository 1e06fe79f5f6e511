// An Ink app with two shells side by side. Ctrl-O moves the keyboard, and the app ends when either shell does.
import { Session } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { Terminal } from "@ptyard/dashboard"
import { Effect } from "effect"
import { Box, render, Text, useApp, useInput, useWindowSize } from "ink"
// `h(Box, props, child)` is `<Box {...props}>{child}</Box>`, in a form that Node runs without a build.
import { createElement as h, useState } from "react"

const App = ({ sessions }) => {
  const { exit } = useApp()
  const { rows } = useWindowSize()
  const [active, setActive] = useState(0)
  useInput((input, key) => {
    if (key.ctrl && input === "o") setActive((index) => (index + 1) % sessions.length)
  })

  const panes = sessions.map((session, index) =>
    h(
      Box,
      { key: session.id, width: "50%", borderStyle: "round", borderColor: index === active ? "cyan" : "gray" },
      h(Terminal, { session, focused: index === active, appKeys: ["C-o"], onExit: () => exit() }),
    ),
  )
  return h(
    Box,
    { flexDirection: "column", height: rows },
    h(Box, { flexGrow: 1 }, panes),
    h(Text, { dimColor: true }, "Ctrl-O: the other shell"),
  )
}

const program = Effect.gen(function* () {
  const shell = Session.spawn({ command: process.env.SHELL ?? "sh" })
  const sessions = [yield* shell, yield* shell]
  const app = render(h(App, { sessions }), { alternateScreen: true, incrementalRendering: true })
  yield* Effect.promise(() => app.waitUntilExit())
})

await Effect.runPromise(program.pipe(Effect.scoped, Effect.provide(LocalSessions.layer)))
