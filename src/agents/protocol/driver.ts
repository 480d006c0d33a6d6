import type { Environment } from "../../process/spawn.ts";
import type { Approver } from "../permissions/approver.ts";
import type { Meter } from "../prices/meter.ts";
import type { Agent, AgentSettings } from "../provider.ts";
import type { Launch } from "../session.ts";
import type { AgentExit, JsonChannel } from "./channel.ts";
import type { AgentError, TurnOutcome } from "./outcome.ts";
import type { Retry } from "./retries.ts";
import type { LiveTranscript } from "./transcript.ts";

export interface AgentIdentity {
  name: string;
  /** Null for a program that onloop has never been run with. */
  testedVersion: string | null;
}

/** `payer` says in words who pays. `identity` tells this account's limits from those of another account. */
export interface Login {
  /** Null if no login was found. */
  payer: string | null;
  identity: unknown;
}

/** How an agent that speaks a protocol is started and driven. */
export interface AgentSetup {
  argv: readonly string[];
  login: Login;
  /** Writes the files that one launch needs, and returns the arguments and variables that point the agent to them. */
  prepare?(launch: Launch): { args?: readonly string[]; env?: Environment };
  createDriver(context: DriverContext): Driver;
  /** What differs from the defaults in `protocolAgent`. */
  agent?: Partial<Agent>;
  about?: Partial<Agent["about"]>;
}

/** onloop's side of one agent's protocol. */
export interface Driver {
  read(message: Record<string, unknown>): void;
  /** Rejects if the agent does not speak the protocol. Absent if the protocol has no handshake. */
  runHandshake?(): Promise<void>;
  /** Starts or resumes a conversation. Returns an outcome only if that fails. */
  open?(): Promise<TurnOutcome | null>;
  /** Settles when the turn is over, by itself or through `cancel`. */
  turn(input: TurnInput): Promise<TurnOutcome>;
  /** Adds input to the running turn, if the agent allows that. Input that is not delivered goes into the next turn. */
  steer?: ((input: TurnInput) => void) | undefined;
  cancel(): void;
  /** Asks the agent to exit. The default is to call `cancel` and close its input. */
  requestExit?(channel: JsonChannel): void;
  /** Ends the agent for a takeover, if `cancel` would lose the turn. Returns whether it did. */
  handOver?(channel: JsonChannel): boolean;
  /** The outcome, if the model has finished but the agent has not yet reported the end of the turn. */
  outcomeIfOver?(): TurnOutcome | null;
  /** Decides the outcome once the agent has exited. `outcome` is null if onloop did not ask it to exit. */
  judgeExit?(exit: AgentExit, outcome: TurnOutcome | null): TurnOutcome;
  /** Takes a line that is not part of the protocol. By default such a line is only recorded. */
  readOtherLine?(text: string): void;
}

export interface TurnInput {
  text: string;
  /** Call this once the model has received the input. */
  markDelivered(): void;
  /** For an agent with its own queue: the input is not sent again. Returns a function that marks it as delivered. */
  dequeue(): () => void;
}

/** What a session provides to its driver. */
export interface DriverContext {
  settings: AgentSettings;
  launch: Launch;
  transcript: LiveTranscript;
  meter: Meter;
  approver: Approver;
  send(message: object): void;
  /** Sends this text to the agent like a typed line. The session stays open until the promise settles. */
  queueMessage(text: Promise<string>): void;
  /** The agent says that it will try a failed request again. */
  reportRetry(retry: Retry): void;
  /** Closes the session if `--max-turns` is used up. Call it when a tool call is over. */
  checkMaxTurns(): void;
  /** After a cancelled turn, the agent has started on a message from its own queue. */
  reportResumed(): void;
  /** Whether the person keeps the conversation open, so that a finished turn must not close the session. */
  isHeld(): boolean;
  /** Takes the version that the agent says it has. Returns whether that is older than the tested one. */
  noteVersion(text: string): boolean;
  judgeError(error: AgentError): TurnOutcome;
  close(outcome: TurnOutcome): void;
  /** A closed session gives the agent a few seconds to exit. Call this if it uses them to start more work. */
  endIfClosed(): void;
}
