import type { ServerResponse } from "node:http";
import type { Answer } from "../replies.ts";

export const INPUT_TOKENS = 2000;
/** Reasoning included, where an API counts it. */
export const OUTPUT_TOKENS = 100;
export const REASONING_TOKENS = 30;

export interface Digest {
  model: string;
  system: string;
  tools: string[];
  texts: string[];
  conversation: string;
}

/** An answer, taken apart. A script names tools as Claude Code does, and each wire gives them its own agent's names. */
export interface Parts {
  words: string[];
  calls: { name: string; input: Record<string, string> }[];
  cachedTokens: number;
}

// biome-ignore lint/suspicious/noExplicitAny: a request's JSON, of which each wire reads a few fields.
export type Json = any;

/** One vendor's API. */
export interface Wire {
  path: RegExp;
  digest(body: Json, path: string): Digest;
  /** `words` holds one event for each word. */
  events(parts: Parts, request: Digest): { before?: object[]; words: object[]; after: object[] };
}

export const textOf = (content: Json): string =>
  typeof content === "string" ? content : (content ?? []).map((part: Json) => part.text ?? "").join("");

export async function answerOver(wire: Wire, response: ServerResponse, answer: Answer, request: Digest, path: string) {
  const { content, cachedTokens = 0 } = answer;
  const parts = {
    words: content.flatMap((block) => (block.type === "text" ? block.text.split(/(?<= )/) : [])),
    calls: content.filter((block) => block.type === "tool_use") as Parts["calls"],
    cachedTokens,
  };
  const { before = [], words, after } = wire.events(parts, request);
  if (path.endsWith(":generateContent")) {
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(words[0]));
    return;
  }
  const send = (event: object) => response.write(`data: ${JSON.stringify(event)}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  before.forEach(send);
  for (const word of words) {
    send(word);
    await answer.pause;
  }
  after.forEach(send);
  response.end();
}
