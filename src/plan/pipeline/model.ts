import type { Options } from "../options.ts";
import type { PromptPart } from "../prompt-lookup.ts";

/** In the order in which they come. */
export const EVENTS = ["run-start", "loop-start", "loop-body", "loop-end", "run-end", "failure"] as const;

export type PipelineEvent = (typeof EVENTS)[number];

export type Comparison = "==" | "!=" | "<" | "<=" | ">" | ">=";

/** `success` and `exit_code` speak of the step that it waits for. Success is 1 or 0. */
export type Condition =
  | { kind: "iteration" | "success" | "exit_code"; is: Comparison; value: number; written: string }
  | { kind: "shell"; written: string };

export interface PipelineStep {
  name: string;
  event: PipelineEvent;
  /** The steps of its event that it waits for. Each comes before it in the list. */
  after: readonly string[];
  /** Another step may run at the same time. */
  isParallel: boolean;
  /** Without it, it is an agent's step. */
  command?: string | undefined;
  shell?: string | undefined;
  prompt: readonly PromptPart[];
  when?: Condition | undefined;
  onFailure?: "stop" | "continue" | "retry" | undefined;
  retries: number;
  sendsBackTo?: string | undefined;
  maxRedos: number;
  /** Relative to the loop's. */
  workdir?: string | undefined;
  env: Readonly<Record<string, string>>;
  agentArgs?: readonly string[] | undefined;
  /** Its own agent options and timeouts. */
  options: Partial<Options>;
}

/** The name of the agent that has the loop's own prompt. */
export const PROMPT_STEP = "agent";

/** What a reviewer says to send the work back. */
export const REVISE = "<promise>REVISE</promise>";
