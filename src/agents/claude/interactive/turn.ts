import type { UsageWindow } from "../../../loop/limit.ts";
import { fullUntilMs } from "../../limits/windows.ts";
import { FINISHED, failed, limited, type Outcome } from "../../protocol/outcome.ts";
import { judgeError } from "../outcome.ts";
import type { Activity } from "./activity.ts";
import type { Report } from "./reports.ts";

/** `halted`: it does nothing and has not finished, as after an Esc or a /clear. */
export type Stance = "starting" | "working" | "dialog" | "halted" | "over";

/** Where the turn stands, by its hooks. */
export class Turn {
  #isPrompted = false;
  /** The Stop or StopFailure that nothing has undone since. */
  #stop: { report: Report; atMs: number } | null = null;

  get final(): string {
    return this.#stop?.report.hook_event_name === "Stop" ? this.#stop.report.last_assistant_message : "";
  }

  read(report: Report, nowMs: number): void {
    const event = report.hook_event_name;
    if (event === "UserPromptSubmit") this.#isPrompted = true;
    if (event === "UserPromptSubmit") this.#stop = null;
    if (event === "Stop" || event === "StopFailure") this.#stop = { report, atMs: nowMs };
  }

  /** A queued message starts a turn with no hook, so the Stop before it is all that an Esc would leave. */
  interrupted(atMs: number): void {
    if (this.#stop && this.#stop.atMs < atMs) this.#stop = null;
  }

  /** A Stop is not the end while a queued message, a subagent or the person's own Stop hook keeps it busy. */
  stance(activity: Activity): Stance {
    const stop = this.#stop?.report;
    if (!this.#isPrompted) return "starting";
    // At a limit it would sit on a menu, or wait by itself, where no other loop learns of it.
    if (stop?.hook_event_name === "StopFailure") return "over";
    if (activity === "dialog") return "dialog";
    if (activity === "idle") return stop ? "over" : "halted";
    const isAlone = stop?.background_tasks.every(({ type }) => type === "shell");
    return activity === "unknown" && isAlone ? "over" : "working";
  }

  /** Null until it has stopped. */
  outcome(windows: readonly UsageWindow[], patterns: readonly string[]): Outcome | null {
    if (!this.#stop) return null;
    const { hook_event_name, error, last_assistant_message: text } = this.#stop.report;
    if (hook_event_name === "Stop") return FINISHED;
    const judged = judgeError(text, { error: { type: error, text } }, patterns);
    if (judged.kind !== "limited") return failed(text || `Claude Code reported ${error || "an error"}`);
    const { class: limitClass, message, resetsAtMs } = judged.limit;
    return limitClass === "quota" ? limited("quota", message, fullUntilMs(windows) ?? resetsAtMs) : judged;
  }
}
