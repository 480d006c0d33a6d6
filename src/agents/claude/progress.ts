import { isModelResponse, type Message, type SystemMessage } from "./messages.ts";

/**
 * Follows how far the session has come: whether the model is at work, and what has become of the person's messages.
 * A result alone does not end it, since a queued message or a subagent's report starts the model again.
 */
export class Progress {
  #phase: "starting" | "working" | "resting" = "starting";
  /** Claude Code's own word, which older versions never give. */
  #state: string | undefined;
  #tracksMessages = false;
  #subagents = 0;
  /** The ids of messages that Claude Code has yet to take up, by uuid. */
  readonly #queued = new Map<string, number>();
  /** Messages that will be in the next request. If it fails, the model never had them. */
  readonly #taken: number[] = [];

  get phase(): "starting" | "working" | "resting" {
    return this.#phase;
  }

  get hasQueued(): boolean {
    return this.#queued.size > 0;
  }

  /** The model has answered, and nothing is running that will wake it. A background shell is not waited for. */
  get isQuiet(): boolean {
    return this.#phase === "resting" && this.#subagents === 0;
  }

  get isIdle(): boolean {
    return this.#state !== "running";
  }

  queue(uuid: string, id: number): void {
    this.#queued.set(uuid, id);
  }

  /** Returns the ids of the messages that the model is now known to have. */
  read(message: Message): number[] {
    if (message.type === "system") this.#readSystem(message);
    else if (message.type === "command_lifecycle") this.#readLifecycle(message.command_uuid, message.state);
    else if (message.type === "result") this.#phase = "resting";
    else if (message.type === "user" && !message.parent_tool_use_id && message.message.content.length > 0) {
      this.#presumeTaken();
    } else if (isModelResponse(message)) {
      this.#work();
      return this.#taken.splice(0);
    }
    return [];
  }

  #readSystem({ subtype, state, tasks }: SystemMessage): void {
    if (subtype === "init") this.#work();
    if (subtype === "session_state_changed") this.#state = state;
    if (subtype === "background_tasks_changed") {
      this.#subagents = tasks.filter(({ task_type }) => /agent|workflow/.test(task_type)).length;
    }
  }

  #readLifecycle(uuid: string, state: string): void {
    this.#tracksMessages = true;
    if (state === "queued") return;
    const id = this.#queued.get(uuid);
    this.#queued.delete(uuid);
    if (state !== "started") return;
    if (id !== undefined) this.#taken.push(id);
    this.#work();
  }

  #work(): void {
    if (this.#phase === "resting") this.#presumeTaken();
    this.#phase = "working";
  }

  /** A version that does not say so takes up what is queued after a tool call, and when it starts a new turn. */
  #presumeTaken(): void {
    if (this.#tracksMessages) return;
    this.#taken.push(...this.#queued.values());
    this.#queued.clear();
  }
}
