import { noteSecrets } from "../audit/secret-marks.ts";
import type { Command, Reply } from "../control/verbs.ts";
import { ChangeRecorder } from "../git/changes.ts";
import { limitGit } from "../git/process.ts";
import { namedNotesOf } from "../landing/notes.ts";
import { type Account, exhausted, outOfTime } from "../loop/budget.ts";
import { Controls } from "../loop/controls.ts";
import { runLoop } from "../loop/engine.ts";
import type { Pane } from "../loop/events.ts";
import { InputError, isFullDisk, messageOf } from "../loop/input-error.ts";
import { EXIT_CODES } from "../loop/outcome.ts";
import type { Rules } from "../loop/ports.ts";
import { finderFor, rememberSecrets } from "../loop/secrets.ts";
import { environmentOf, type Plan, readPlan } from "../plan/plan.ts";
import { Warden } from "../process/warden.ts";
import { goalOf, openWorkflow } from "../sources/sources.ts";
import { markOf, type StepContext } from "../steps/context.ts";
import { noteAsking } from "../store/decisions.ts";
import { JournalWriter } from "../store/journal-writer.ts";
import { clearLeftMessages, leftMessages } from "../store/left-messages.ts";
import { keepReserve } from "../store/reserve.ts";
import { openRun, type StoredLoop } from "../store/runs.ts";
import { type Keyboard, openKeyboard } from "../terminal/keyboard.ts";
import { Screen } from "../terminal/screen.ts";
import { styled } from "../terminal/style.ts";
import { Accounts } from "./accounts.ts";
import { type Alarm, armAlarm } from "./alarm.ts";
import { type Alerts, openAlerts } from "./alerts.ts";
import { bannerRows } from "./banner.ts";
import { systemClock } from "./clock.ts";
import { graphOf } from "./graph.ts";
import { copyJournal } from "./journal-copy.ts";
import { limitGroupOf, openFallback } from "./limit-group.ts";
import { tell } from "./narrator.ts";
import { Protection } from "./protection.ts";
import { Steering } from "./steering.ts";

/** One loop, wired to its store, its terminal and its commands. Only the holder of the loop's lock makes one. */
export class Runner {
  readonly screen = new Screen();
  readonly controls: Controls;
  readonly steering: Steering;
  readonly #context: StepContext;
  readonly #journal: JournalWriter;
  readonly #rules: Rules;
  readonly #accounts: Accounts;
  readonly #alerts: Alerts;
  readonly #alarm: Alarm | null;
  readonly #reserve: { release(): void };
  readonly #keyboard: Keyboard | null;
  readonly #background = new Set<Promise<void>>();

  constructor(loop: StoredLoop, pane: Pane | null) {
    const { screen } = this;
    const plan = readPlan(loop);
    const env = environmentOf(plan);
    const goal = goalOf(plan) !== "";
    this.#reserve = keepReserve(loop.dir);
    const journal = new JournalWriter(loop.dir);
    const variables = { ...process.env, ...env, ...plan.vars };
    noteSecrets(loop.dir, variables);
    rememberSecrets(finderFor(variables));
    if (plan.log) copyJournal(journal, plan.log, screen);
    journal.record({ type: "runner-started", pid: process.pid, pane, maxIterations: plan.iterations ?? null });
    journal.listen((entry) => tell(screen, entry, journal.state));
    journal.listen((entry) => noteAsking(loop.dir, entry, journal.state));

    this.#journal = journal;
    this.#alerts = openAlerts(plan, loop, (text) => journal.record({ type: "note", level: "warning", text }));
    this.#alarm = plan.notify.length > 0 ? armAlarm(loop.dir) : null;
    journal.listen((entry) => {
      if (entry.type === "alert") this.#alerts.send(entry);
      if (entry.type === "loop-ended") this.#alarm?.disarm();
    });
    this.#accounts = new Accounts(loop, journal);
    this.#accounts.setBudgets(plan, loop.run.budget);
    this.#keyboard = openKeyboard(plan.prompt.some(({ kind }) => kind === "stdin"));
    this.#rules = { ...plan, delay: plan.delay.ms, hasGoal: goal, attended: this.#keyboard !== null };
    this.controls = new Controls(journal);
    this.steering = new Steering(journal, this.controls, screen);
    const inBackground = (work: Promise<void>): void => {
      this.#background.add(work);
      void work.then(() => this.#background.delete(work));
    };
    this.#context = {
      plan,
      loop,
      env,
      journal,
      screen,
      warden: new Warden(plan.keepProcess, (text) => journal.record({ type: "note", level: "warning", text })),
      seat: this.steering,
      fallback: openFallback(plan, journal),
      inBackground,
      attended: this.#rules.attended,
      wake: (): void => this.controls.wake(),
      isCut: (): boolean => this.controls.cut !== null || this.#accounts.now().some(outOfTime),
    };
  }

  /** Runs the loop to its end, and gives the exit code. */
  async run(): Promise<number> {
    const { plan, loop, journal, warden } = this.#context;
    this.#keyboard?.onKeys((keys) => this.steering.press(keys));
    this.steering.setKeyboard(this.#keyboard !== null);
    this.#showBanner(plan, loop);
    for (const { text, when } of leftMessages(loop.dir)) this.steering.send(text, when, "sent");
    clearLeftMessages(loop.dir);
    const { iteration, open } = journal.state;
    for (const [step, attempt] of Object.entries(open?.attempts ?? {})) {
      await warden.sweep(markOf(loop, { iteration, step, attempt }));
    }
    limitGit(() => (this.#context.isCut() ? 0 : (plan.timeout ?? plan.idleTimeout) || Infinity));
    const workflow = await openWorkflow(this.#context);
    const { workspace, observer } = workflow.place;
    const protection = plan.protect.length > 0 ? await Protection.open(workflow.place) : null;
    const { outcome } = await runLoop({
      rules: this.#rules,
      ...graphOf(workflow, protection?.guard),
      source: workflow.source,
      workspace: new ChangeRecorder(workspace, observer, () => namedNotesOf(loop)),
      journal,
      controls: this.controls,
      clock: systemClock,
      limitGroup: this.#context.fallback ?? limitGroupOf(plan),
      accounts: () => this.#currentAccounts(),
    });
    await protection?.close();
    return EXIT_CODES[outcome];
  }

  obey(command: Exclude<Command, { verb: "watch" | "start" }>): Reply {
    if (this.#journal.state.phase.kind === "ended") return { ok: false, text: "has ended" };
    return { ok: true, text: this.#carryOut(command) };
  }

  /** After an error that the loop cannot go on from, such as a full disk. It can be resumed. */
  async fail(error: unknown): Promise<number> {
    const cause = isFullDisk(error) ? "the disk that holds its records is full" : "onloop met an error";
    const reason = `${error instanceof InputError ? error.message : `${cause} (${messageOf(error)})`}; onloop resume carries it on`;
    // Not by way of the journal, which may be what has failed.
    this.#alerts.send({ about: "ended", text: reason, outcome: "failed" });
    this.#alarm?.disarm();
    try {
      await this.abandon(() => {
        this.#reserve.release();
        this.#journal.record({ type: "loop-ended", outcome: "failed", reason });
      });
    } catch {
      this.screen.line("bad", `▸ failed: ${reason}`);
    }
    return EXIT_CODES.failed;
  }

  /** Cuts the engine off from the journal, so that it starts nothing more, and ends all that it had started. */
  async abandon(lastWords: () => void = () => {}): Promise<void> {
    try {
      this.screen.takeBack();
      lastWords();
    } finally {
      this.#journal.seal();
      await this.#context.warden.endAll();
    }
  }

  /** Gives the terminal back, and finishes the records. */
  async close(): Promise<void> {
    const { draft } = this.steering;
    const unheard = this.#journal.state.messages.filter(({ when }) => when !== "pinned").length;
    this.steering.setKeyboard(false);
    if (draft) this.screen.line("warning", `▸ not sent: ${draft}`);
    if (unheard > 0)
      this.screen.line("warning", "▸ some of your messages reached no agent; onloop resume would deliver them");
    await Promise.all([this.#alerts.close(), ...this.#background]);
    this.#reserve.release();
    this.#journal.close();
  }

  async restoreTerminal(): Promise<void> {
    await this.screen.outlet.flushed();
    this.#keyboard?.close();
  }

  #carryOut(command: Exclude<Command, { verb: "watch" | "start" }>): string {
    switch (command.verb) {
      case "pause":
        return this.controls.pause();
      case "skip":
        return this.controls.skip();
      case "stop":
        return this.controls.stop(command.now);
      case "resume":
        this.#rereadLimits();
        return this.steering.carryOn("sent");
      case "send":
        return this.steering.send(command.text, command.when, "sent");
      case "wake":
        if (command.text) this.steering.send(command.text, "next", "sent");
        return this.controls.hurry();
      case "unpin":
        this.#journal.record({ type: "unpinned" });
        return "has no pinned messages now";
    }
  }

  /** The run's budget may have been raised by way of another loop, so it is read again before it ends this one. */
  #currentAccounts(): Account[] {
    const accounts = this.#accounts.now();
    if (!accounts.some(exhausted)) return accounts;
    this.#rereadBudgets();
    return this.#accounts.now();
  }

  #rereadBudgets(): void {
    const { loop } = this.#context;
    this.#accounts.setBudgets(readPlan(loop), openRun(loop.run.dir).budget);
  }

  /** `resume` stores raised limits before it sends its command. */
  #rereadLimits(): void {
    const plan = readPlan(this.#context.loop);
    const maxIterations = plan.iterations ?? null;
    if (maxIterations !== this.#journal.state.maxIterations)
      this.#journal.record({ type: "count-changed", maxIterations });
    this.#rereadBudgets();
    Object.assign(this.#rules, { maxWait: plan.maxWait, maxUsage: plan.maxUsage });
  }

  #showBanner(plan: Plan, loop: StoredLoop): void {
    const { name, label, run } = loop;
    this.screen.write(`${styled("bold", name)}${styled("dim", `${label ? ` · ${label}` : ""} · run ${run.id}`)}\r\n`);
    for (const [title, text] of bannerRows(plan, run.budget, loop)) {
      this.screen.write(`${styled("dim", title.padEnd(12))}${styled("plain", text)}\r\n`, 12);
    }
  }
}
