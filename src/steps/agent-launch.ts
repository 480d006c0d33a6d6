import { closeSync, openSync, writeFileSync } from "node:fs";
import type { Agent, AgentEvent, AgentProcess, Launch, Session, SpawnRequest, TurnEnd, Usage } from "../loop/agent.ts";
import type { Attempt } from "../loop/step.ts";
import { Pty, type Size } from "../process/pty.ts";
import { attemptPath } from "../store/paths.ts";
import { AgentView } from "../terminal/agent-view.ts";
import { markOf, type StepContext } from "./context.ts";
import { onAbort, Stage } from "./stage.ts";
import { environmentFor } from "./variables.ts";

/** One launch of an agent: its process, its records, its place on the screen and at the keyboard. */
export class AgentLaunch {
  readonly #context: StepContext;
  readonly #attempt: Attempt;
  readonly #stage: Stage;
  readonly #view: AgentView;
  #pty: Pty | undefined;
  #gone: Promise<void> | undefined;
  #session: Session | undefined;
  #protocolFd: number | undefined;
  #usage: Usage | undefined;
  #isOver = false;

  constructor(context: StepContext, attempt: Attempt) {
    this.#context = context;
    this.#attempt = attempt;
    this.#stage = new Stage(context, attempt.id);
    this.#view = new AgentView(context.plan.verbose);
  }

  async run(agent: Agent, { prompt, closes }: Pick<Launch, "prompt" | "closes">): Promise<TurnEnd> {
    const { loop, plan, journal } = this.#context;
    const { id, signal } = this.#attempt;
    const promptFile = attemptPath(loop.dir, id, "prompt.md");
    writeFileSync(promptFile, prompt, { mode: 0o600 });
    const conversation = (plan.context === "keep" && journal.state.conversations[this.#speaker]) || null;
    let end = await this.#converse(agent, { prompt, promptFile, closes, conversation });
    if (end.kind === "failed" && end.forgot && !signal.aborted) {
      const text = `${agent.about.name} no longer has this loop's conversation, so a new one starts`;
      journal.record({ type: "note", level: "warning", text });
      await this.#gone;
      end = await this.#converse(agent, { prompt, promptFile, closes, conversation: null });
    }
    this.#isOver = true;
    this.#stage.write(this.#usage ? this.#view.cost(this.#usage, journal.state.spent) : this.#view.close());
    this.#stage.close();
    if (this.#protocolFd !== undefined) closeSync(this.#protocolFd);
    writeFileSync(attemptPath(loop.dir, id, "message.txt"), end.final.text, { mode: 0o600 });
    return end;
  }

  /** Whose conversation it is. No agent can take up another kind's. */
  get #speaker(): string {
    return `${this.#attempt.id.step} ${this.#context.plan.provider}`;
  }

  async #converse(agent: Agent, launch: Omit<Launch, "ask" | "spawn" | "emit">): Promise<TurnEnd> {
    const { screen, seat, plan, loop, label } = this.#context;
    const takesScreen = agent.mode !== "streamed" && !label;
    const { id, signal, touch } = this.#attempt;
    const over = new AbortController();
    if (takesScreen) screen.lendToProgram({ redraws: agent.mode === "interactive" });
    const session = agent.start({
      ...launch,
      hasCostBudget: Boolean(plan.maxCost || loop.run.budget.maxCost),
      ask: (question, withdrawn) => {
        this.#stage.write(this.#view.close());
        return seat.ask(question, AbortSignal.any([withdrawn, over.signal]), plan.askTimeout);
      },
      spawn: (request) => this.#spawn(request),
      emit: (event) => this.#hear(event),
    });
    const seated = {
      step: id.step,
      session,
      keyboard: takesScreen ? session.keyboard : undefined,
      hasCompany: label !== undefined,
      touch,
      hidesInput: (): boolean => this.#pty?.hidesInput() ?? false,
    };
    this.#session = session;
    seat.take(seated);
    onAbort(signal, () => session.end());

    const end = await session.ended;
    over.abort();
    if (takesScreen) screen.takeBack();
    seat.leave(seated, (await this.#pty?.exited)?.unread() ?? "");
    return end;
  }

  #spawn(request: SpawnRequest): AgentProcess {
    const { warden, loop, plan, screen } = this.#context;
    const ward = warden.watch(markOf(loop, this.#attempt.id));
    const env = { ...environmentFor(this.#context, this.#attempt), ...request.env, ...ward.env };
    const pty = new Pty({
      ...request,
      argv: [...(plan.wrap ?? []), ...request.argv],
      env,
      cwd: plan.workdir,
      size: screen.size,
    });
    ward.adopt(pty.pid);
    this.#pty = pty;
    this.#stage.follow(pty);
    // A stubborn child takes seconds to end, and a crash meanwhile must not cost the agent's finished turn.
    this.#gone = pty.exited.then(ward.end);
    this.#attempt.tidy(this.#gone);
    return {
      exited: pty.exited,
      gone: this.#gone,
      size: (): Size => screen.size,
      write: (text): void => pty.write(text),
      signal: (name): void => pty.signal(name),
      end: (): void => void ward.end(),
    };
  }

  #hear(event: AgentEvent): void {
    const { journal, plan, seat } = this.#context;
    if (this.#isOver) return;
    // An agent's keep-alive lines go on while it hangs, so only what a person would see counts as life.
    // So does the spinner on its own screen.
    const isSpinner = event.kind === "output" && plan.interactive;
    if (event.kind !== "protocol" && !isSpinner) this.#attempt.touch();
    switch (event.kind) {
      case "output":
        this.#stage.pass(event.text);
        break;
      case "protocol":
        this.#protocolFd ??= openSync(
          attemptPath(this.#context.loop.dir, this.#attempt.id, "protocol.jsonl"),
          "w",
          0o600,
        );
        writeFileSync(this.#protocolFd, `${event.line}\n`);
        break;
      case "usage":
        this.#usage = event.usage;
        this.#attempt.spend(event.usage);
        break;
      case "windows":
        journal.record({ type: "windows", windows: event.windows });
        break;
      case "delivered":
        this.#stage.write(this.#view.close());
        journal.record({ type: "delivered", ids: [event.id], by: "turn" });
        break;
      case "conversation":
        if (plan.context === "keep" && journal.state.conversations[this.#speaker] !== event.handle) {
          journal.record({ type: "conversation", of: this.#speaker, handle: event.handle });
        }
        break;
      case "interrupted":
        seat.interrupted();
        this.#stage.write(this.#view.close());
        break;
      case "waiting":
        seat.waits(event.reason);
        break;
      case "entered":
        if (this.#session) seat.entered(this.#session, event.text);
        break;
      case "quit":
        seat.quit(event.finished);
        break;
      default:
        this.#stage.write(this.#view.draw(event));
    }
  }
}
