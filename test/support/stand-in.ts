// A scriptable stand-in for the Messages API, on loopback. No model is behind it: a handler decides each response.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A block that calls a tool. */
export const call = (name, input) => ({ type: "tool_use", name, input });
export const submitMove = (move) => call("mcp__seshi__submit_move", move);
export const submitReading = (concerns = []) => call("mcp__seshi__submit_reading", { concerns });

/** An HTTP error, in the API's own shape. */
export const httpError = (status, type, message, headers = {}) => ({ status, error: { type, message }, headers });

/** A response that never comes. */
export const hang = () => new Promise(() => {});

export const USAGE = {
  input_tokens: 100,
  cache_creation_input_tokens: 20,
  cache_read_input_tokens: 300,
  output_tokens: 50,
};

/**
 * `handler(request)` returns, or resolves with: a string, a block, a list of either, `httpError(…)`, or
 * `{ content, model, usage, stopReason }`. Assign to `api.handler` to change the script part-way.
 *
 * Each request is kept in `api.requests` as `{ body, headers, raw, tools, system, said, results, started, ended }`:
 * `said` is the text sent since the model last spoke, and `results` are the tool results among it.
 */
export async function standIn(handler) {
  const api = { url: "", handler, requests: [], strays: [] };
  const faults = [];
  let ids = 0;

  const server = createServer(async (incoming, response) => {
    if (incoming.method !== "POST" || new URL(incoming.url, api.url).pathname !== "/v1/messages") {
      api.strays.push(`${incoming.method} ${incoming.url}`);
      return void response.writeHead(404).end();
    }
    const body = await json(incoming).catch(() => null);
    if (!body) return void response.destroy();
    const request = describe(body, incoming.headers);
    api.requests.push(request);
    response.on("close", () => {
      request.ended = performance.now();
    });

    const answer = await Promise.try(api.handler, request).catch((error) => {
      faults.push(error);
      return httpError(400, "invalid_request_error", "The test's handler threw.");
    });
    if (answer.status) {
      response.writeHead(answer.status, { "content-type": "application/json", ...answer.headers });
      return void response.end(JSON.stringify({ type: "error", error: answer.error }));
    }
    const message = messageFrom(answer.content ? answer : { content: answer }, body.model, () => ++ids);
    if (body.stream) stream(message, response);
    else response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(message));
  });

  server.on("connect", (incoming, socket) => {
    api.strays.push(`CONNECT ${incoming.url}`);
    socket.destroy();
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  api.url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
    if (faults.length > 0) throw faults[0];
  });
  return api;
}

/** A handler that gives these answers in order. One that is a function is called with the request. */
export function inOrder(...answers) {
  return (request) => {
    if (answers.length === 0) throw new Error(`One request too many:\n${request.said}`);
    const answer = answers.shift();
    return typeof answer === "function" ? answer(request) : answer;
  };
}

function textOf(content = "") {
  if (typeof content === "string") return content;
  return content.map((block) => block.text ?? textOf(block.content)).join("\n");
}

function describe(body, headers) {
  const fresh = body.messages.slice(body.messages.findLastIndex((message) => message.role === "assistant") + 1);
  return {
    body,
    headers,
    raw: JSON.stringify(body),
    tools: (body.tools ?? []).map((tool) => tool.name),
    system: textOf(body.system),
    said: fresh.map((message) => textOf(message.content)).join("\n"),
    results: fresh
      .flatMap((message) => message.content)
      .filter((block) => block.type === "tool_result")
      .map((block) => ({ text: textOf(block.content), isError: block.is_error === true })),
    started: performance.now(),
    ended: undefined,
  };
}

function messageFrom({ content, model, usage, stopReason }, askedModel, nextId) {
  const blocks = [content]
    .flat()
    .map((block) => (typeof block === "string" ? { type: "text", text: block } : block))
    .map((block) => (block.type === "tool_use" ? { id: `toolu_${nextId()}`, ...block } : block));
  return {
    id: `msg_${nextId()}`,
    type: "message",
    role: "assistant",
    model: model ?? askedModel,
    content: blocks,
    stop_reason: stopReason ?? (blocks.some((block) => block.type === "tool_use") ? "tool_use" : "end_turn"),
    stop_sequence: null,
    usage: { ...USAGE, ...usage },
  };
}

function stream(message, response) {
  const send = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  const { content, stop_reason, usage } = message;
  response.writeHead(200, { "content-type": "text/event-stream" });
  send("message_start", {
    message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
  });
  for (const [index, block] of content.entries()) {
    const [empty, delta] =
      block.type === "text"
        ? [{ text: "" }, { type: "text_delta", text: block.text }]
        : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
    send("content_block_start", { index, content_block: { ...block, ...empty } });
    send("content_block_delta", { index, delta });
    send("content_block_stop", { index });
  }
  send("message_delta", { delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: usage.output_tokens } });
  send("message_stop");
  response.end();
}
