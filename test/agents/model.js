// A mock model. It plays the script whose tag is in the latest prompt, one step a request.
import { once } from "node:events"
import { createServer } from "node:http"
import { text } from "node:stream/consumers"
import { setTimeout as sleep } from "node:timers/promises"
import { dialects } from "./dialects.js"

const tagPattern = /\btag\d+\b/g

const sendJson = (response, status, body) =>
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body))

const refuse = (response, message) =>
  sendJson(response, 400, { type: "error", error: { type: "invalid_request_error", code: 400, message } })

/**
 * A step has:
 * - `say`: text, streamed in pieces with `pause` ms between them, or sent `atOnce`;
 * - `think`: reasoning, which comes before it;
 * - `call`: a tool to call after it, as `["run", command]`, `["read", path]`, `["choose"]` or
 *   `["ptyard", [tool, arguments]]`;
 * - `refuse`: an error's message, in place of all that;
 * - `cut`: the connection drops half way, each time or only `"once"`; with `politely`, the stream just ends there;
 * - `again`: what it says at the second try, if that differs;
 * - `hold`: a promise that the stream waits for half way;
 * - `stall`: how many milliseconds it waits there;
 * - `each`: what it says to each request in turn, in place of `say`.
 */
const play = async (response, dialect, step, id) => {
  if (step.refuse) return refuse(response, step.refuse)
  const say = step.each?.shift() ?? step.say
  const pieces = step.atOnce ? [say] : say.match(/[^]{1,120}/gu)
  const [name, args] = step.call ? dialect.tools[step.call[0]](step.call[1]) : []
  const events = [...dialect.events({ thought: step.think, pieces, call: name && { name, args }, id })]
  response.writeHead(200, { "content-type": "text/event-stream" })
  for (const [index, event] of events.entries()) {
    if (index === events.length >> 1) {
      await step.hold
      await sleep(step.stall ?? 0)
      if (step.cut) {
        if (step.cut === "once") Object.assign(step, { cut: false, say: step.again ?? step.say })
        return step.politely ? response.end() : response.destroy()
      }
    }
    response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`)
    await sleep(step.pause ?? 5)
  }
  response.end()
}

export const startModel = async (port = 0) => {
  const scripts = new Map()

  const server = createServer(async (request, response) => {
    const raw = await text(request)
    const dialect = dialects.find(({ path }) => path.test(request.url))
    if (!dialect) return sendJson(response, 200, { input_tokens: 10, totalTokens: 10 })
    const body = JSON.parse(raw)
    // Some agents ask again without a stream when one was cut.
    if (!body.stream && !request.url.includes("stream")) return refuse(response, "the mock model only streams")
    const prompt = dialect.prompts(body).findLast((said) => said.match(tagPattern))
    const tag = prompt?.match(tagPattern).at(-1)
    const script = scripts.get(tag)
    // A request without tools is on the side, as for a title.
    if (!script || !body.tools?.length) return play(response, dialect, { say: "Untitled", atOnce: true }, "side")
    Object.assign(script, { heard: prompt, conversation: raw, requests: script.requests + 1 })
    // The id of each call so far is in the conversation by now.
    const index = script.steps.findIndex((step, at) => !step.call || !raw.includes(`${tag}_${at}`))
    await play(response, dialect, script.steps[index], `${tag}_${index}`)
    script.endedAt = performance.now()
  })
  await once(server.listen(port, "127.0.0.1"), "listening")

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Adds a script: `prompt` starts it, and `said` is all its text. `heard` and `conversation` are as they arrived. */
    script(...steps) {
      const tag = `tag${scripts.size + 1}`
      const script = {
        steps,
        tag,
        requests: 0,
        prompt: `Please play ${tag}`,
        said: steps.map(({ say }) => say).join("\n\n"),
      }
      scripts.set(tag, script)
      return script
    },
    close() {
      server.closeAllConnections()
      server.close()
    },
  }
}
