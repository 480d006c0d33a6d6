import type { AgentEvent, Launch } from "../../../loop/agent.ts";
import type { ToolCall } from "../messages.ts";
import { Requests } from "../requests.ts";
import type { Activity } from "./activity.ts";
import type { Hooks } from "./hooks.ts";

/** A dialog opens within moments of its hook, unless Claude Code waits for the hook first. */
const OPENING_MS = 2000;

/**
 * Asks onloop's own question beside each of Claude Code's permission dialogs, so that `send` and `--ask-timeout` work
 * there too. The first answer counts.
 */
export class Dialogs {
  readonly #launch: Launch;
  readonly #hooks: Hooks;
  readonly #requests: Requests;
  /** When each hook that still waits may be taken for answered, if no dialog is open then. */
  readonly #open = new Map<string, number>();
  /** They would be drawn into Claude Code's screen, so they come after it. */
  readonly #denials: AgentEvent[] = [];
  #activity: Activity = "unknown";

  constructor(launch: Launch, workdir: string, hooks: Hooks) {
    this.#launch = launch;
    this.#hooks = hooks;
    const emit = (denial: AgentEvent): void => void this.#denials.push(denial);
    this.#requests = new Requests({ ...launch, emit }, workdir, (sender, decision) => {
      if (this.#open.delete(sender)) hooks.answer(sender, decision);
    });
  }

  get isAsking(): boolean {
    return this.#open.size > 0;
  }

  ask(sender: string, call: ToolCall): void {
    this.#open.set(sender, performance.now() + OPENING_MS);
    void this.#requests.settle(sender, call);
  }

  /** No hook says that the person has answered in the dialog itself. */
  follow(activity: Activity): void {
    this.#activity = activity;
    if (activity === "unknown") return;
    for (const [sender, dueMs] of this.#open) {
      if (activity === "dialog") this.#open.set(sender, 0);
      else if (performance.now() >= dueMs) this.#withdraw(sender);
    }
  }

  stopped(): void {
    if (this.#activity === "unknown") for (const sender of this.#open.keys()) this.#withdraw(sender);
  }

  close(): void {
    for (const sender of this.#open.keys()) this.#requests.withdraw(sender);
    this.#open.clear();
    for (const denial of this.#denials) this.#launch.emit(denial);
  }

  #withdraw(sender: string): void {
    this.#open.delete(sender);
    this.#requests.withdraw(sender);
    this.#hooks.answer(sender, null);
  }
}
