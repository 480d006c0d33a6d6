import { randomUUID } from "node:crypto";
import type { AgentSettings, Launch } from "../../loop/agent.ts";
import { Channel } from "../protocol/channel.ts";
import { commandLine, prepare } from "./command-line.ts";
import { type Message, readMessage } from "./messages.ts";

/** A running Claude Code, and what can be said to it. */
export class Connection extends Channel {
  constructor(program: string, settings: AgentSettings, launch: Launch, onMessage: (message: Message) => void) {
    const argv = commandLine(program, settings, prepare(settings, launch));
    super(
      launch,
      { argv, env: { CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: "1" } },
      {
        message(raw): void {
          const message = readMessage(raw);
          if (message) onMessage(message);
        },
        stray: (text): void => launch.emit({ kind: "notice", text }),
      },
    );
  }

  /** Returns the uuid by which Claude Code will speak of the message. `verbatim` keeps it from being a slash command. */
  say(content: string, { verbatim }: { verbatim: boolean }): string {
    const uuid = randomUUID();
    this.send({ type: "user", uuid, message: { role: "user", content }, ...(verbatim && { client_composed: true }) });
    return uuid;
  }

  request(subtype: "interrupt" | "end_session"): void {
    this.send({ type: "control_request", request_id: randomUUID(), request: { subtype } });
  }

  /** `first` makes all that is sent later wait for the answer. */
  askUsage({ first = false } = {}): void {
    // Without these it scans a week of transcripts for each answer, and a message or an interrupt waits behind it.
    const request = { subtype: "get_usage", skip_behaviors: true, detached: !first };
    this.send({ type: "control_request", request_id: randomUUID(), request });
  }

  reply(request_id: string, response: object): void {
    this.send({ type: "control_response", response: { subtype: "success", request_id, response } });
  }

  decline(request_id: string): void {
    this.send({ type: "control_response", response: { subtype: "error", request_id, error: "Not supported" } });
  }

  /** Asks it to exit. A version that does not know the request exits at the end of its input. */
  hangUp(): void {
    this.request("end_session");
    this.endInput();
  }
}
