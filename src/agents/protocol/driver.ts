import type { AgentSettings, Environment, Launch } from "../../loop/agent.ts";
import type { Gate } from "../permissions/gate.ts";
import type { Meter } from "../prices/meter.ts";
import type { Fault, Outcome } from "./outcome.ts";
import type { Retry } from "./retries.ts";
import type { Transcript } from "./transcript.ts";

/** An agent that speaks a protocol of requests and replies, as the session must know it. */
export interface Speaker {
  name: string;
  /** Null for a program that onloop has never been run with. */
  testedVersion: string | null;
  argv: readonly string[];
  /** Writes the files that one launch needs, and gives what leads the agent to them. */
  prepare?(launch: Launch): { args?: readonly string[]; env?: Environment };
  drive(link: Link): Driver;
}

/** onloop's side of one agent's protocol. */
export interface Driver {
  read(message: Record<string, unknown>): void;
  /** Greets the agent. Rejects if it does not speak the protocol. */
  greet(): Promise<void>;
  /** Starts or takes up a conversation. Gives an outcome if it cannot. */
  open(): Promise<Outcome | null>;
  /** Settles when the turn is over, by itself or through `cancel`. */
  turn(input: Input): Promise<Outcome>;
  /** Adds to the running turn. Absent where the agent has no way. What is not heard goes into the next turn. */
  steer?: ((input: Input) => void) | undefined;
  cancel(): void;
}

export interface Input {
  text: string;
  /** To be called once the model has it. */
  heard(): void;
}

/** What a session lends to its driver. */
export interface Link {
  settings: AgentSettings;
  launch: Launch;
  transcript: Transcript;
  meter: Meter;
  gate: Gate;
  send(message: object): void;
  /** Has the agent told something, as a typed line would be. The session waits for it. */
  tell(text: Promise<string>): void;
  /** The agent says that it will try a failed request again. */
  retrying(retry: Retry): void;
  /** The model has answered with a tool call, and is about to be asked again. */
  goesOn(): void;
  judge(fault: Fault): Outcome;
  close(outcome: Outcome): void;
}
