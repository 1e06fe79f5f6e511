import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { layers, sh, shows } from "../../support/layers.ts"
import { shareLayer } from "../../support/shared-layer.ts"
import { hasProgram, tempFolder } from "../../support/system.ts"
import { Session } from "../../../packages/core/src/client/session.ts"

const attentionOf = (session) => Effect.map(session.info, (info) => info.attention)
const raised = (session) => Effect.andThen(session.waitFor({ attention: true }), attentionOf(session))
/** Long enough for a question to have been noticed several times over. */
const staysCalm = (session) =>
  Effect.map(Effect.flip(session.waitFor({ attention: true, timeout: 900 })), (error) =>
    expect(error.reason).toBe("timeout"),
  )

describe.each(layers)("attention, $name", ({ layer }) => {
  const run = shareLayer(layer, { concurrently: true })
  const test = (name, body) => it.concurrent(name, () => run(body))

  it.for([
    ["bash", `bash -c 'read -p "Deploy? [y/N] " x'`, "Deploy? [y/N]"],
    ["bash", `bash -c 'read -sp "Password: " x'`, "Password:"],
    ["sh", `echo "Go on? (y/n)"; read x`, "Go on? (y/n)"],
    ["rm", "touch f; rm -i f", "remove"],
    ["ssh-keygen", "ssh-keygen -q -t ed25519 -f key", "passphrase"],
    ["python3", `python3 -c 'input("Project name: ")'`, "Project name:"],
  ])("%s asks: %s", ([program, script, evidence], { skip }) => {
    if (!hasProgram(program)) skip(`${program} is not installed`)
    const cwd = tempFolder()
    return run(function* () {
      const session = yield* Session.spawn(sh(script, { cwd, env: { LC_ALL: "C" } }))
      expect(yield* raised(session)).toEqual({ reason: "prompt", evidence: expect.stringContaining(evidence) })
    })
  })

  test("a shell at its prompt needs nobody, whatever is typed at it", function* () {
    const shell = yield* Session.spawn({ command: "bash", args: ["--norc"] })
    yield* shell.send("echo 'Sure? [y/N]'", { enter: true })
    yield* shell.waitFor({ text: "Sure?" })
    yield* staysCalm(shell)
    yield* shell.send("ls what?")
    yield* staysCalm(shell)
  })

  test("a crash shows its last line, and a run that a user ended needs nobody", function* () {
    const crashed = yield* Session.spawn(sh("echo no such table; exit 3"))
    expect(yield* raised(crashed)).toEqual({ reason: "crashed", evidence: "exited with code 3: no such table" })
    for (const end of [(session) => session.stop(), (session) => session.keys("C-c")]) {
      const session = yield* Session.spawn(sh("echo up; exec cat"))
      yield* shows(session, "up")
      yield* end(session)
      expect((yield* Effect.flip(session.waitFor({ attention: true }))).reason).toBe("exited")
    }
  })
})
