import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { type Answer, type Block, type Reply, say } from "./replies.ts";
import { chat } from "./wires/chat.ts";
import { gemini } from "./wires/gemini.ts";
import { responses } from "./wires/responses.ts";
import { answerOver, INPUT_TOKENS, OUTPUT_TOKENS } from "./wires/wire.ts";

const WIRES = [responses, chat, gemini];

/** What one answer counts for, at the pinned Claude Code's prices for its default model with an API key. */
export const ANSWER = { tokens: INPUT_TOKENS + OUTPUT_TOKENS, costUsd: 0.01 };

export interface ModelRequest {
  model: string;
  system: string;
  tools: string[];
  /** The text blocks of the user's messages. */
  texts: string[];
  /** All of the messages, as JSON. */
  conversation: string;
  headers: Record<string, unknown>;
}

/** Replies in order, with the last one repeated; or a function that picks each. */
export type Script = Reply[] | ((request: ModelRequest) => Reply);

/** As much of each vendor's API as its agent needs, on a loopback port, until the test ends. */
export async function startModel(script: Script) {
  const requests: ModelRequest[] = [];
  const replyTo = (request: ModelRequest) => {
    // Side errands, such as naming the session, carry no tools.
    if (request.tools.length === 0) return say("{}");
    requests.push(request);
    return Array.isArray(script) ? (script[Math.min(requests.length, script.length) - 1] as Reply) : script(request);
  };
  const server = createServer(async (incoming, response) => {
    const raw = await readText(incoming).catch(() => "");
    const path = incoming.url?.split("?")[0] ?? "";
    const wire = WIRES.find((each) => each.path.test(path));
    if (!raw || (!wire && path !== "/v1/messages")) return sendJson(response, 404, {});
    const body = JSON.parse(raw);
    const request = { ...(wire?.digest(body, path) ?? digest(body)), headers: incoming.headers };
    const reply = replyTo(request);
    for (const [name, value] of Object.entries(reply.headers ?? {})) response.setHeader(name, value);
    if ("error" in reply) sendJson(response, reply.status, { type: "error", error: reply.error });
    else if (wire) await answerOver(wire, response, reply, request, path);
    else if (body.stream) await stream(response, reply, body.model);
    else sendJson(response, 200, messageOf(reply, body.model));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

type Content = string | { text?: string }[];

function digest(body: {
  model: string;
  system?: Content;
  tools?: { name: string }[];
  messages: { role: string; content: Content }[];
}) {
  const textsOf = (content: Content) =>
    typeof content === "string" ? [content] : content.flatMap(({ text }) => text ?? []);
  return {
    model: body.model,
    system: textsOf(body.system ?? []).join("\n"),
    tools: (body.tools ?? []).map(({ name }) => name),
    texts: body.messages.flatMap(({ role, content }) => (role === "user" ? textsOf(content) : [])),
    conversation: JSON.stringify(body.messages),
  };
}

function sendJson(response: ServerResponse, status: number, body: object) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function messageOf({ content, stopReason, cachedTokens = 0 }: Answer, model: string) {
  const complete = (block: Block) => {
    if (block.type === "tool_use") return { ...block, id: `toolu_${randomUUID()}` };
    return block.type === "thinking" ? { ...block, signature: "unsigned" } : block;
  };
  return {
    id: `msg_${randomUUID()}`,
    type: "message",
    role: "assistant",
    model,
    content: content.map(complete),
    stop_reason: stopReason ?? (content.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn"),
    usage: { input_tokens: INPUT_TOKENS, cache_read_input_tokens: cachedTokens, output_tokens: OUTPUT_TOKENS },
  };
}

async function stream(response: ServerResponse, answer: Answer, model: string) {
  const send = (type: string, fields: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  const { content, stop_reason, usage, ...head } = messageOf(answer, model);
  response.writeHead(200, { "content-type": "text/event-stream" });
  send("message_start", { message: { ...head, content: [], usage: { ...usage, output_tokens: 1 } } });
  for (const [index, block] of content.entries()) {
    const { empty, deltas } = piecesOf(block);
    send("content_block_start", { index, content_block: { ...block, ...empty } });
    for (const delta of deltas) {
      send("content_block_delta", { index, delta });
      await answer.pause;
      if (answer.breaks) {
        send("error", { error: { type: "overloaded_error", message: "Overloaded" } });
        response.end();
        return;
      }
    }
    send("content_block_stop", { index });
  }
  send("message_delta", { delta: { stop_reason }, usage });
  send("message_stop");
  response.end();
}

function piecesOf(block: Block) {
  const words = (text: string) => text.split(/(?<= )/);
  switch (block.type) {
    case "text":
      return { empty: { text: "" }, deltas: words(block.text).map((text) => ({ type: "text_delta", text })) };
    case "thinking":
      return {
        empty: { thinking: "" },
        deltas: words(block.thinking).map((thinking) => ({ type: "thinking_delta", thinking })),
      };
    case "tool_use":
      return {
        empty: { input: {} },
        deltas: [{ type: "input_json_delta", partial_json: JSON.stringify(block.input) }],
      };
  }
}
