// The four APIs that the agents speak, as far as they need them. Each turns a step of a script into stream events.

const question = "Which colour shall it be"
const options = ["Red", "Green"].map((label) => ({ label, description: `Make it ${label}` }))

const textsOf = (content) =>
  typeof content === "string" ? [content] : (content ?? []).flatMap(({ text }) => (text === undefined ? [] : [text]))
const userTexts = (messages) =>
  (messages ?? []).filter(({ role }) => role === "user").flatMap(({ content, parts }) => textsOf(content ?? parts))

const anthropic = {
  path: /\/messages(?:\?|$)/,
  prompts: (body) => userTexts(body.messages),
  tools: {
    run: (command) => ["Bash", { command }],
    read: (path) => ["Read", { file_path: path }],
    ptyard: ([tool, args]) => [`mcp__ptyard__${tool}`, args],
    choose: () => ["AskUserQuestion", { questions: [{ question, header: "Colour", options, multiSelect: false }] }],
  },
  *events({ thought, pieces, call, id }) {
    const usage = { input_tokens: 10, output_tokens: 10 }
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "mock", content: [], usage }
    let index = 0
    function* block(start, deltas) {
      yield { type: "content_block_start", index, content_block: start }
      for (const delta of deltas) yield { type: "content_block_delta", index, delta }
      yield { type: "content_block_stop", index: index++ }
    }
    yield { type: "message_start", message }
    if (thought) {
      const signature = { type: "signature_delta", signature: "mock" }
      yield* block({ type: "thinking", thinking: "" }, [{ type: "thinking_delta", thinking: thought }, signature])
    }
    yield* block(
      { type: "text", text: "" },
      pieces.map((text) => ({ type: "text_delta", text })),
    )
    if (call) {
      const input = { type: "input_json_delta", partial_json: JSON.stringify(call.args) }
      yield* block({ type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} }, [input])
    }
    yield { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage }
    yield { type: "message_stop" }
  },
}

const responses = {
  path: /\/responses(?:\?|$)/,
  prompts: (body) => userTexts(body.input),
  tools: {
    run(cmd) {
      const outside = { sandbox_permissions: "require_escalated", justification: "May I run this?" }
      return ["exec_command", { cmd, ...(cmd.startsWith("touch") ? outside : {}) }]
    },
    read: (path) => ["exec_command", { cmd: `cat ${path}` }],
  },
  *events({ thought, pieces, call, id }) {
    const message = { type: "message", id: `msg_${id}`, role: "assistant" }
    yield { type: "response.created", response: { id } }
    if (thought) {
      const item = { type: "reasoning", id: `rs_${id}`, summary: [{ type: "summary_text", text: thought }] }
      yield { type: "response.output_item.added", item: { ...item, summary: [] } }
      yield { type: "response.reasoning_summary_text.delta", item_id: item.id, summary_index: 0, delta: thought }
      yield { type: "response.output_item.done", item }
    }
    yield { type: "response.output_item.added", item: { ...message, content: [] } }
    for (const delta of pieces) yield { type: "response.output_text.delta", item_id: message.id, delta }
    const content = [{ type: "output_text", text: pieces.join("") }]
    yield { type: "response.output_item.done", item: { ...message, content } }
    if (call) {
      const item = { type: "function_call", call_id: `call_${id}`, name: call.name }
      yield { type: "response.output_item.done", item: { ...item, arguments: JSON.stringify(call.args) } }
    }
    const usage = { input_tokens: 10, output_tokens: 10, total_tokens: 20 }
    yield { type: "response.completed", response: { id, usage } }
  },
}

const google = {
  path: /[gG]enerateContent/,
  prompts: (body) => userTexts(body.contents),
  tools: {
    run: (command) => ["run_shell_command", { command }],
    read: (path) => ["read_file", { file_path: path }],
    choose: () => ["ask_user", { questions: [{ question, header: "Colour", type: "choice", options }] }],
  },
  *events({ thought, pieces, call, id }) {
    const candidate = (parts, more) => ({ candidates: [{ index: 0, content: { role: "model", parts }, ...more }] })
    if (thought) yield candidate([{ text: thought, thought: true }])
    for (const text of pieces) yield candidate([{ text }])
    const last = call ? { functionCall: { ...call, id } } : { text: "" }
    const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 10, totalTokenCount: 20 }
    yield { ...candidate([last], { finishReason: "STOP" }), usageMetadata }
  },
}

const chat = {
  path: /\/chat\/completions/,
  prompts: (body) => userTexts(body.messages),
  tools: {
    run: (command) => ["bash", { command, description: "Runs a command" }],
    read: (path) => ["read", { filePath: path }],
    choose: () => ["question", { questions: [{ question, header: "Colour", options }] }],
  },
  *events({ thought, pieces, call, id }) {
    const chunk = (delta, reason = null) => ({ id, choices: [{ index: 0, delta, finish_reason: reason }] })
    if (thought) yield chunk({ role: "assistant", reasoning_content: thought })
    for (const content of pieces) yield chunk({ role: "assistant", content })
    if (call) {
      const called = { name: call.name, arguments: JSON.stringify(call.args) }
      yield chunk({ tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: called }] })
    }
    yield { ...chunk({}, call ? "tool_calls" : "stop"), usage: { prompt_tokens: 10, completion_tokens: 10 } }
  },
}

export const dialects = [anthropic, responses, google, chat]
