// Runs its arguments beside a loopback model that answers at once. Prints the time taken and the turns answered, as JSON.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { execa } from "execa";
import { timed } from "./measure.mjs";

const usage = { input_tokens: 1000, output_tokens: 10 };

const answer = (model) => ({
  message_start: { message: { id: "msg_bench", type: "message", role: "assistant", model, content: [], usage } },
  content_block_start: { index: 0, content_block: { type: "text", text: "" } },
  content_block_delta: { index: 0, delta: { type: "text_delta", text: "Nothing to do." } },
  content_block_stop: { index: 0 },
  message_delta: { delta: { stop_reason: "end_turn" }, usage },
  message_stop: {},
});

let turns = 0;
const server = createServer(async (request, response) => {
  if (request.url.split("?")[0] !== "/v1/messages") return response.writeHead(404).end("{}");
  const { model, tools } = await json(request);
  // Side errands, such as naming the session, carry no tools.
  if (tools?.length > 0) turns++;
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const [type, fields] of Object.entries(answer(model))) {
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  }
  response.end();
});
await once(server.listen(0, "127.0.0.1"), "listening");

const [program, ...args] = process.argv.slice(2);
const env = {
  ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`,
  ANTHROPIC_API_KEY: "dummy",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
};
const ms = await timed(() => execa(program, args, { env, stdin: "ignore" }));
server.close().closeAllConnections();
console.log(JSON.stringify({ ms, turns }));
