import { Effect, Fiber, Stream } from "effect"
import { describe, expect, it } from "vitest"
import { eventually, layers, sh, shows } from "../support/layers.ts"
import { shareLayer } from "../support/shared-layer.ts"
import { hasProgram, tempFolder } from "../support/system.ts"
import { Session } from "../../packages/core/src/client/session.ts"
import { Sessions } from "../../packages/core/src/domain/sessions.ts"

const attentionOf = (session) => Effect.map(session.info, (info) => info.attention)
const raised = (session) => Effect.andThen(session.waitFor({ attention: true }), attentionOf(session))
/** Long enough for a question to have been noticed several times over. */
const staysCalm = (session) =>
  Effect.map(Effect.flip(session.waitFor({ attention: true, timeout: 900 })), (error) =>
    expect(error.reason).toBe("timeout"),
  )

describe.each(layers)("attention, $name", ({ layer }) => {
  const run = shareLayer(layer)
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

  test("an answer clears a question, even an empty one, and the next question raises it again", function* () {
    const session = yield* Session.spawn(sh('printf "Sure? [y/N] "; read x; read y; printf "Sure? [y/N] "; read z'))
    yield* raised(session)
    yield* session.keys("Enter")
    yield* staysCalm(session)
    yield* session.keys("Enter")
    expect((yield* raised(session)).reason).toBe("prompt")
  })

  test("a question that was seen is not raised again, though a clock ticks beside it", function* () {
    const script = String.raw`printf '\nSure? '; while :; do printf '\0337\033[H%s\0338' $((n += 1)); sleep .05; done`
    const session = yield* Session.spawn(sh(script))
    expect((yield* raised(session)).evidence).toBe("Sure?")
    yield* (yield* Sessions).update({ id: session.id, seen: true })
    yield* staysCalm(session)
    yield* staysCalm(session)
  })

  test("a question that the program gives up is withdrawn", function* () {
    const session = yield* Session.spawn(
      sh(`trap 'echo moving on' USR1; printf "Sure? "; while :; do sleep .05 & wait; done 2>/dev/null`),
    )
    const { pid } = yield* session.info
    yield* raised(session)
    process.kill(pid, "SIGUSR1")
    yield* eventually(attentionOf(session), (attention) => attention === null)
  })

  test("a shell at its prompt needs nobody, whatever is typed at it", function* () {
    const shell = yield* Session.spawn({ command: "bash", args: ["--norc"] })
    yield* shell.send("echo 'Sure? [y/N]'", { enter: true })
    yield* shell.waitFor({ text: "Sure?" })
    yield* staysCalm(shell)
    yield* shell.send("ls what?")
    yield* staysCalm(shell)
  })

  test("a quiet server needs nobody", function* () {
    const server = yield* Session.spawn(sh("echo 'Listening on:'; sleep 600"))
    yield* shows(server, "Listening")
    yield* staysCalm(server)
  })

  test("a notification is the evidence, as plain text, and attaching clears it", function* () {
    const session = yield* Session.spawn(sh(String.raw`printf '\033]9;Build \342\200\256done\007'; cat`))
    expect(yield* raised(session)).toEqual({ reason: "bell", evidence: "Build \ufffddone" })
    yield* Stream.runHead(session.attach())
    expect(yield* attentionOf(session)).toBeNull()
  })

  test("a flood of bells is one event", function* () {
    const sessions = yield* Sessions
    const session = yield* Session.spawn(sh(String.raw`read x; yes "$(printf '\007')" | head -n 100000`))
    const events = yield* sessions.events({ listed: true }).pipe(
      Stream.tap(({ type }) => (type === "pty.listed" ? session.write("\n") : Effect.void)),
      Stream.filter(({ properties }) => properties.info?.id === session.id),
      Stream.takeUntil(({ properties }) => properties.info.status === "exited"),
      Stream.runCollect,
      Effect.forkChild,
    )
    const reasons = (yield* Fiber.join(events)).map(({ properties }) => properties.info.attention?.reason)
    expect(reasons).toEqual(["bell", "finished"])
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
