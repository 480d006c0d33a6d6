import { messageOf } from "../../errors/caught.ts";
import { AwakeTimer } from "../../process/awake-time.ts";
import { excerpt, formatCount, formatDuration } from "../../text/format.ts";
import { Approver } from "../permissions/approver.ts";
import { Meter } from "../prices/meter.ts";
import type { AgentSettings } from "../provider.ts";
import type { AgentEvent, Launch, Session, TurnEnd } from "../session.ts";
import { type AgentExit, JsonChannel } from "./channel.ts";
import type { AgentIdentity, AgentSetup, Driver, DriverContext } from "./driver.ts";
import { MessageQueue, type QueuedMessage } from "./message-queue.ts";
import { CUT_SHORT, exitedEarly, failed, judgeAgentError, needsSetup, type TurnOutcome } from "./outcome.ts";
import { describeRetry, judgeRetry, type Retry } from "./retries.ts";
import { LiveTranscript } from "./transcript.ts";
import { compareVersions, noteVersion } from "./version.ts";

/** The slowest agent takes ten seconds on a busy machine. */
const HANDSHAKE_TIMEOUT_MS = 90_000;
/** Time for the agent to stop its turn, save the conversation and exit. */
const EXIT_GRACE_MS = 3000;

export function startOrFail(name: string, start: () => Session): Session {
  try {
    return start();
  } catch (error) {
    const outcome = failed(`${name} could not be started: ${messageOf(error)}. Run: onloop doctor`);
    const ended = Promise.resolve({ ...outcome, exitCode: 126, final: { text: "" } });
    return { ended, say(): void {}, interrupt(): void {}, end(): void {} };
  }
}

/**
 * One launch of an agent that speaks a protocol: the handshake, then turns until no message is left to send. The
 * agent's `Driver` translates the protocol, and the session decides when to start a turn and when to close.
 */
export class ProtocolSession implements Session {
  readonly ended: Promise<TurnEnd>;
  readonly #setup: AgentSetup & AgentIdentity;
  readonly #context: DriverContext;
  readonly #driver: Driver;
  readonly #channel: JsonChannel;
  readonly #queue: MessageQueue;
  /** Answers to questions that the agent asked without waiting for the reply. */
  readonly #pendingMessages = new Set<Promise<unknown>>();
  /** Set once, when the session begins to close. */
  #outcome: TurnOutcome | null = null;
  /** Empty during the handshake, the reason if it failed, and otherwise null. */
  #handshakeFailure: string | null = null;
  #isInTurn = false;
  #isCancelled = false;
  #isHeld = false;
  /** The session is held, the turn is finished, and the agent waits for the person. */
  #hasAnswered = false;
  #retries = 0;
  #timer: AwakeTimer | undefined;

  constructor(setup: AgentSetup & AgentIdentity, settings: AgentSettings, launch: Launch) {
    this.#setup = setup;
    this.#queue = new MessageQueue((id) => launch.emit({ kind: "delivered", id }));
    this.#queue.add({ text: launch.prompt.toString() });
    const showOutput = (event: AgentEvent): void => {
      this.#retries = 0;
      launch.emit(event);
    };
    this.#context = {
      settings,
      launch,
      transcript: new LiveTranscript(showOutput),
      meter: new Meter(launch, settings.price, (reason) => this.#close(needsSetup(reason))),
      approver: new Approver(settings, launch, (text) => this.#queueMessage({ text })),
      send: (message): void => this.#channel.send(message),
      queueMessage: (text): void => this.#queueWhenReady(text),
      reportRetry: (retry): void => this.#handleRetry(retry),
      checkMaxTurns: (): void => this.#checkMaxTurns(),
      reportResumed: (): void => this.#resume(),
      isHeld: (): boolean => this.#isHeld,
      noteVersion: (text): boolean => noteVersion(text, setup, launch),
      judgeError: (error): TurnOutcome => judgeAgentError(error, settings.limitPattern),
      close: (outcome): void => this.#close(outcome),
      endIfClosed: (): void => {
        if (this.#outcome) this.#channel.process.end();
      },
    };
    this.#driver = setup.createDriver(this.#context);
    const { args = [], env } = setup.prepare?.(launch) ?? {};
    // Most agents fill stderr with logs and stack traces, and say what matters in the protocol.
    const record = (stderr: string): void => launch.emit({ kind: "protocol", line: JSON.stringify({ stderr }) });
    const listener = {
      onMessage: this.#driver.read.bind(this.#driver),
      onOtherLine: this.#driver.readOtherLine?.bind(this.#driver) ?? record,
    };
    this.#channel = new JsonChannel(launch, { argv: [...setup.argv, ...args], env }, listener);
    this.ended = this.#channel.closed.then((exit) => this.#finish(exit));
    void this.#run();
  }

  say(message: { id: number; text: string }): void {
    if (this.#outcome) return;
    this.#queueMessage(message);
    if (this.#isInTurn && !this.#isCancelled && !this.#driver.steer) {
      const text = `${this.#setup.name} takes messages between turns, so this one waits. Esc sends it now`;
      this.#context.launch.emit({ kind: "notice", text });
    }
  }

  interrupt(): void {
    if (this.#outcome || this.#isCancelled || this.#hasAnswered) return;
    this.#isCancelled = true;
    if (this.#isInTurn) this.#driver.cancel();
    this.#context.approver.withdraw();
  }

  hold(isHeld: boolean): void {
    this.#isHeld = isHeld;
    if (!isHeld && this.#hasAnswered) this.#queue.stopWaiting();
  }

  end(): void {
    const waitsForPerson = this.#isCancelled || this.#hasAnswered;
    this.#close((!waitsForPerson && this.#driver.outcomeIfOver?.()) || CUT_SHORT);
  }

  handOver(): void {
    if (this.#outcome || !this.#driver.handOver?.(this.#channel)) this.end();
  }

  async #run(): Promise<void> {
    if (this.#driver.runHandshake && !(await this.#runHandshake())) return;
    try {
      const refusal = this.#driver.open && (await this.#driver.open());
      this.#close(refusal ?? (await this.#takeTurns()));
    } catch (error) {
      this.#close(this.#context.judgeError({ message: messageOf(error) }));
    }
    this.#channel.endInput();
  }

  async #runHandshake(): Promise<boolean> {
    const abandon = (why: string): void => {
      this.#handshakeFailure = why;
      this.#channel.process.end();
    };
    this.#handshakeFailure = "";
    this.#setTimer(HANDSHAKE_TIMEOUT_MS, () => abandon(`it gave no answer in ${formatDuration(HANDSHAKE_TIMEOUT_MS)}`));
    try {
      await this.#driver.runHandshake?.();
    } catch (error) {
      abandon(messageOf(error));
      return false;
    }
    this.#timer?.cancel();
    this.#handshakeFailure = null;
    return true;
  }

  async #takeTurns(): Promise<TurnOutcome> {
    const { launch, transcript } = this.#context;
    for (;;) {
      if (this.#isCancelled) await this.#awaitMessage();
      if (this.#outcome) return this.#outcome;
      const input = this.#queue.all();
      transcript.clearFinal();
      this.#isInTurn = true;
      const outcome = await this.#driver.turn(input);
      this.#isInTurn = false;
      if (this.#outcome) return this.#outcome;
      if (outcome.kind === "finished") input.markDelivered();
      if (outcome.kind === "finished" || this.#isCancelled) await Promise.all(this.#pendingMessages);
      if (outcome.kind === "limited" || (outcome.kind === "failed" && !this.#isCancelled)) return outcome;
      if (this.#isCancelled || this.#queue.hasPersonMessage) continue;
      // A denial's reason gets a turn of its own, unless that would replace a final message that holds a stop signal.
      if (!this.#queue.isEmpty && !launch.closes({ text: transcript.final })) continue;
      if (this.#isHeld) await this.#awaitReply();
      if (!this.#queue.hasPersonMessage) return outcome;
    }
  }

  async #awaitReply(): Promise<void> {
    const { launch, transcript } = this.#context;
    const reply = this.#queue.nextMessage();
    this.#hasAnswered = true;
    launch.emit({ kind: "answered", final: { text: transcript.final } });
    await reply;
    this.#hasAnswered = false;
  }

  async #awaitMessage(): Promise<void> {
    if (!this.#outcome && !this.#queue.hasPersonMessage) {
      const message = this.#queue.nextMessage();
      this.#context.launch.emit({ kind: "interrupted" });
      await message;
    }
    this.#isCancelled = false;
  }

  #resume(): void {
    this.#isCancelled = false;
    if (!this.#queue.isEmpty) this.#driver.steer?.(this.#queue.all());
  }

  #queueMessage(message: QueuedMessage): void {
    const input = this.#queue.add(message);
    if (this.#isInTurn && !this.#isCancelled && !this.#outcome) this.#driver.steer?.(input);
  }

  #queueWhenReady(text: Promise<string>): void {
    const queued = text.then((words) => {
      this.#pendingMessages.delete(queued);
      if (words) this.#queueMessage({ text: words });
    });
    this.#pendingMessages.add(queued);
  }

  #handleRetry(retry: Retry): void {
    this.#retries += 1;
    const outcome = judgeRetry(retry, this.#retries, this.#context.settings.limitPattern);
    if (outcome) this.#close(outcome);
    else this.#context.launch.emit({ kind: "notice", text: describeRetry(this.#setup.name, retry) });
  }

  #checkMaxTurns(): void {
    const { settings, meter } = this.#context;
    if (!settings.maxTurns || meter.responses < settings.maxTurns) return;
    this.#close(
      failed(`used all ${formatCount(settings.maxTurns, "turn")} of --max-turns. Raise --max-turns to allow more`),
    );
  }

  #close(outcome: TurnOutcome): void {
    if (this.#outcome) return;
    this.#outcome = outcome;
    if (this.#driver.requestExit) this.#driver.requestExit(this.#channel);
    else if (this.#isInTurn) this.#driver.cancel();
    else this.#channel.endInput();
    this.#context.approver.close();
    this.#setTimer(this.#handshakeFailure === null ? EXIT_GRACE_MS : 0, () => this.#channel.process.end());
  }

  #setTimer(ms: number, act: () => void): void {
    this.#timer?.cancel();
    this.#timer = new AwakeTimer(ms, act);
  }

  async #finish(exit: AgentExit): Promise<TurnEnd> {
    // The agent's last messages may have arrived with its exit. Let their promises settle first.
    await new Promise(setImmediate);
    this.#timer?.cancel();
    const outcome = this.#driver.judgeExit?.(exit, this.#outcome) ?? this.#outcome ?? this.#judgeExit(exit);
    this.#outcome = failed("it has exited");
    this.#context.approver.close();
    return { ...(await outcome), exitCode: exit.exitCode, final: { text: this.#context.transcript.final } };
  }

  async #judgeExit({ exitCode, otherOutput }: AgentExit): Promise<TurnOutcome> {
    const { name } = this.#setup;
    const output = excerpt(otherOutput, 200);
    const judged = this.#context.judgeError({ message: otherOutput });
    if (judged.kind === "limited") return judged;
    if (this.#handshakeFailure === null) return exitedEarly(name, exitCode, output);
    await this.#channel.process.gone;
    const versions = await compareVersions(this.#setup, this.#context.launch);
    const why = this.#handshakeFailure || `it exited with code ${exitCode}`;
    return needsSetup(
      `The handshake with ${name} failed. ${versions} What went wrong: ${why}${output && `: ${output}`}`,
    );
  }
}
