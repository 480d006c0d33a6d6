import type { AgentSettings, Launch, Session, TurnEnd } from "../../loop/agent.ts";
import { messageOf } from "../../loop/input-error.ts";
import type { Closed } from "../protocol/channel.ts";
import { Connection } from "./connection.ts";
import { Denials } from "./denials.ts";
import { InteractiveSession } from "./interactive/session.ts";
import type { Message, Result, SystemMessage } from "./messages.ts";
import { noticesOf } from "./notices.ts";
import {
  failed,
  findLimit,
  judgeExit,
  judgeResult,
  limitOf,
  type Outcome,
  type Trouble,
  troubleAfter,
} from "./outcome.ts";
import { Progress } from "./progress.ts";
import { Requests } from "./requests.ts";
import { Transcript } from "./transcript.ts";
import { Meter, windowsOf } from "./usage.ts";
import type { UserSettings } from "./user-settings.ts";

/** Claude Code reports its cost and exits in about 200 ms. */
const EXIT_GRACE_MS = 2000;
/** After a result, a further turn starts within milliseconds or not at all. */
const QUIET_MS = 5000;
/** How long it may sit on a limit without ending the turn itself. */
const LIMIT_SILENCE_MS = 10_000;
/** Enough to refresh a token. Left alone, Claude Code retries a refused key for three minutes. */
const MAX_AUTH_RETRIES = 2;

export function startSession(program: string, settings: AgentSettings, user: UserSettings, launch: Launch): Session {
  try {
    if (settings.interactive) return new InteractiveSession(program, settings, user, launch);
    return new ClaudeSession(program, settings, launch);
  } catch (error) {
    const outcome = failed(`Claude Code could not be started: ${messageOf(error)}`);
    const ended = Promise.resolve({ ...outcome, exitCode: 126, final: { text: "" } });
    return { ended, say(): void {}, interrupt(): void {}, end(): void {} };
  }
}

class ClaudeSession implements Session {
  readonly ended: Promise<TurnEnd>;
  readonly #launch: Launch;
  readonly #patterns: readonly string[];
  readonly #connection: Connection;
  readonly #transcript: Transcript;
  readonly #progress = new Progress();
  readonly #denials = new Denials();
  readonly #requests: Requests;
  readonly #meter: Meter;
  #trouble: Trouble = {};
  /** How the latest result turned out. */
  #latest: Outcome | null = null;
  /** Set when the session begins to close, after which nothing changes it. */
  #outcome: Outcome | null = null;
  /** An interrupt is `wanted` until there is a turn to stop, then `sent`, and the stopped agent is `held`. */
  #interruption: "wanted" | "sent" | "held" | null = null;
  /** The prompt, for as long as it may turn out to be one of Claude Code's own commands. */
  #slashPrompt: string | null;
  #greeted = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(program: string, settings: AgentSettings, launch: Launch) {
    this.#launch = launch;
    this.#patterns = settings.limitPattern;
    this.#transcript = new Transcript(settings.workdir, (event) => launch.emit(event));
    this.#meter = new Meter({ resumed: launch.conversation !== null });
    this.#requests = new Requests(launch, settings.workdir, (id, decision) => this.#connection.reply(id, decision));
    this.#connection = new Connection(program, settings, launch, (message) => this.#read(message));
    this.ended = this.#connection.closed.then((closed) => this.#conclude(closed));
    // It remembers less than was spent if it was killed, so its own word is the only safe one.
    if (launch.conversation) this.#connection.askUsage({ first: true });
    const prompt = launch.prompt.toString();
    this.#slashPrompt = prompt.trimStart().startsWith("/") ? prompt : null;
    this.#connection.say(prompt, { verbatim: false });
  }

  say({ id, text }: { id: number; text: string }): void {
    if (this.#outcome) return;
    this.#interruption = null;
    // As a command, it would never reach the model, and /clear would wipe the session's cost.
    this.#progress.queue(this.#connection.say(text, { verbatim: text.trimStart().startsWith("/") }), id);
    this.#advance();
  }

  interrupt(): void {
    if (this.#outcome || this.#interruption) return;
    this.#interruption = "wanted";
    this.#advance();
  }

  end(): void {
    const wasOver = this.#progress.isQuiet && !this.#progress.hasQueued && !this.#interruption;
    this.#close((wasOver && this.#latest) || failed("the turn was cut short"));
  }

  #read(message: Message): void {
    const { emit } = this.#launch;
    this.#trouble = troubleAfter(message, this.#trouble);
    if (message.type === "result" && this.#resendsPrompt(message)) return;
    // A listener may call back, as when a budget runs out, so the state is put right before anything is emitted.
    if (message.type === "result") this.#readResult(message);
    for (const id of this.#progress.read(message)) emit({ kind: "delivered", id });
    this.#transcript.read(message);
    for (const denial of this.#denials.read(message)) emit(denial);
    this.#readUsage(message);
    if (message.type === "system") this.#readSystem(message);
    this.#requests.read(message);
    if (message.type === "control_request" && message.request.subtype !== "can_use_tool") {
      this.#connection.decline(message.request_id);
    }
    this.#advance();
  }

  /** A prompt may name a skill or a custom command. A built-in one such as /usage runs without the model. */
  #resendsPrompt({ num_turns, is_error }: Result): boolean {
    const prompt = this.#slashPrompt;
    this.#slashPrompt = null;
    if (prompt === null || num_turns !== 0 || is_error || this.#outcome) return false;
    this.#launch.emit({ kind: "notice", text: "The prompt ran as a command, without the model. Sending it as text" });
    this.#connection.say(prompt, { verbatim: true });
    return true;
  }

  #readResult(result: Result): void {
    this.#latest = judgeResult(result, this.#trouble, this.#patterns);
    this.#trouble = { rejection: this.#trouble.rejection };
  }

  #readUsage(message: Message): void {
    if (!this.#outcome && this.#meter.isStale(message)) this.#connection.askUsage();
    const usage = this.#meter.read(message);
    if (usage) this.#launch.emit({ kind: "usage", usage });
    const windows = message.type === "rate_limit_event" ? windowsOf(message.rate_limit_info) : [];
    if (windows.length > 0) this.#launch.emit({ kind: "windows", windows });
  }

  #readSystem(message: SystemMessage): void {
    const { subtype, session_id, error, error_status = 401, attempt = 0 } = message;
    if (subtype === "init" && session_id) this.#launch.emit({ kind: "conversation", handle: session_id });
    if (subtype === "init" && this.#greeted) return;
    this.#greeted ||= subtype === "init";
    if (subtype === "api_retry" && error === "authentication_failed" && attempt > MAX_AUTH_RETRIES) {
      const text = `The API refused the credentials (${error_status}). Check the API key, or run: claude auth login`;
      this.#close({ kind: "limited", limit: limitOf("auth", text) });
      return;
    }
    for (const text of noticesOf(message)) this.#launch.emit({ kind: "notice", text });
  }

  /** Decides whether to wait for the agent or for the person, or to close. */
  #advance(): void {
    if (this.#outcome) return;
    clearTimeout(this.#timer);
    const { phase, hasQueued, isQuiet, isIdle } = this.#progress;
    const latest = this.#latest;
    if (this.#interruption === "wanted" && phase !== "starting") {
      this.#interruption = "sent";
      this.#connection.request("interrupt");
    }
    if (this.#interruption === "sent" && phase === "resting") {
      this.#interruption = hasQueued ? null : "held";
      if (!hasQueued) {
        this.#launch.emit({ kind: "interrupted" });
        return;
      }
    }
    if (this.#interruption) return;
    if (latest && isQuiet && isIdle && !hasQueued) this.#close(latest);
    else if (latest && isQuiet) this.#after(QUIET_MS, () => this.#close(latest));
    else if (this.#trouble.rejection || this.#trouble.error) this.#watchLimit();
  }

  #watchLimit(): void {
    const limit = findLimit(this.#trouble.error?.text ?? "", this.#trouble, this.#patterns);
    if (limit) this.#after(LIMIT_SILENCE_MS, () => this.#close({ kind: "limited", limit }));
  }

  #close(outcome: Outcome): void {
    if (this.#outcome) return;
    this.#outcome = outcome;
    const { process } = this.#connection;
    const { phase, isQuiet } = this.#progress;
    if (phase === "starting") process.end();
    // Of all the ways to stop a turn, only this one starts no queued message and still reports the cost.
    if (phase === "working") process.signal("SIGINT");
    if (phase === "resting" && !isQuiet) this.#connection.askUsage();
    if (phase === "resting") this.#connection.hangUp();
    this.#after(EXIT_GRACE_MS, () => process.end());
  }

  #after(ms: number, act: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(act, ms);
  }

  #conclude(closed: Closed): TurnEnd {
    clearTimeout(this.#timer);
    const rested = this.#progress.phase === "resting" && (this.#progress.isQuiet || closed.exitCode === 0);
    this.#outcome ??= (rested && this.#latest) || judgeExit(closed, this.#trouble, this.#patterns);
    const forgot = this.#launch.conversation && !this.#greeted && closed.stray.includes("No conversation found");
    const outcome = forgot ? ({ kind: "failed", reason: closed.stray, forgot: true } as const) : this.#outcome;
    return { ...outcome, exitCode: closed.exitCode, final: { text: this.#transcript.final } };
  }
}
