import type { Environment } from "../loop/agent.ts";
import type { Message, Pane } from "../loop/events.ts";

/** What can be asked of a runner. Each connection carries one command and one reply, a line of JSON each. */
export type Command =
  | { verb: "pause" | "resume" | "skip" | "unpin" }
  | { verb: "stop"; now: boolean }
  | { verb: "send"; text: string; when: Message["when"] }
  /** A trigger, for a loop that has no inbox. Its text, if any, is for the next prompt. */
  | { verb: "wake"; text: string }
  /** A runner in a pane waits for this. The environment comes by socket so that it is never on disk. */
  | { verb: "start"; env: Environment; pane: Pane }
  /** Has no reply: the connection stays open until the runner is gone. */
  | { verb: "watch" };

/** `text` says what came of the command, to follow the loop's name: "will stop after iteration 3". */
export interface Reply {
  ok: boolean;
  text: string;
}
