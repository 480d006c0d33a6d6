import { isModelResponse, type Message, type MessageOf } from "./messages.ts";

/**
 * Follows how far the session has come: whether the model is at work, and what has become of the person's messages.
 * A result alone does not end it, since a queued message or a subagent's report starts the model again.
 */
export class Progress {
  phase: "starting" | "working" | "resting" = "starting";
  /** What its background shells are doing, in its own words. */
  shells: string[] = [];
  /** Claude Code's own word, which older versions never give. */
  #state: string | undefined;
  #tracksMessages = false;
  #subagents = 0;
  /** The messages that Claude Code has yet to take up, by uuid, each as what to call once the model has it. */
  readonly #queued = new Map<string, () => void>();
  /** Messages that will be in the next request. If it fails, the model never had them. */
  readonly #taken: (() => void)[] = [];

  get hasQueued(): boolean {
    return this.#queued.size > 0;
  }

  /** The model has answered, and nothing is running that will wake it. A background shell is not waited for. */
  get isQuiet(): boolean {
    return this.phase === "resting" && this.#subagents === 0;
  }

  get isIdle(): boolean {
    return this.#state !== "running";
  }

  queue(uuid: string, heard: () => void): void {
    this.#queued.set(uuid, heard);
  }

  read(message: Message): void {
    if (message.type === "system") this.#readSystem(message);
    else if (message.type === "command_lifecycle") this.#readLifecycle(message.command_uuid, message.state);
    else if (message.type === "result") this.phase = "resting";
    else if (message.type === "user" && !message.parent_tool_use_id && message.message.content.length > 0) {
      this.#presumeTaken();
    } else if (isModelResponse(message)) {
      this.#work();
      for (const heard of this.#taken.splice(0)) heard();
    }
  }

  #readSystem({ subtype, state, tasks }: MessageOf<"system">): void {
    if (subtype === "init") this.#work();
    if (subtype === "session_state_changed") this.#state = state;
    if (subtype === "background_tasks_changed") {
      this.#subagents = tasks.filter(({ task_type }) => /agent|workflow/.test(task_type)).length;
      this.shells = tasks.flatMap(({ task_type, description }) => (/bash|shell/.test(task_type) ? description : []));
    }
  }

  #readLifecycle(uuid: string, state: string): void {
    this.#tracksMessages = true;
    if (state === "queued") return;
    const heard = this.#queued.get(uuid);
    this.#queued.delete(uuid);
    if (state !== "started") return;
    if (heard) this.#taken.push(heard);
    this.#work();
  }

  #work(): void {
    if (this.phase === "resting") this.#presumeTaken();
    this.phase = "working";
  }

  /** A version that does not say so takes up what is queued after a tool call, and when it starts a new turn. */
  #presumeTaken(): void {
    if (this.#tracksMessages) return;
    this.#taken.push(...this.#queued.values());
    this.#queued.clear();
  }
}
