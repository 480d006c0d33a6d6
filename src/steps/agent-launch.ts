import { closeSync, openSync, writeFileSync } from "node:fs";
import type { Agent, AgentEvent, AgentProcess, Launch, SpawnRequest, TurnEnd, Usage } from "../loop/agent.ts";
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
  #protocolFd: number | undefined;
  #usage: Usage | undefined;

  constructor(context: StepContext, attempt: Attempt) {
    this.#context = context;
    this.#attempt = attempt;
    this.#stage = new Stage(context, attempt.id);
    this.#view = new AgentView(context.plan.verbose);
  }

  async run(agent: Agent, { prompt, closes }: Pick<Launch, "prompt" | "closes">): Promise<TurnEnd> {
    const { loop, screen, seat, journal } = this.#context;
    const { id, signal, touch } = this.#attempt;
    const promptFile = attemptPath(loop.dir, id, "prompt.md");
    writeFileSync(promptFile, prompt, { mode: 0o600 });
    if (agent.mode === "plain") screen.lendToProgram();
    const session = agent.start({
      prompt,
      promptFile,
      closes,
      conversation: null,
      ask: async () => ({ kind: "deny", reason: "Nobody is there to ask." }),
      spawn: (request) => this.#spawn(request),
      emit: (event) => this.#hear(event),
    });
    seat.take({ session, touch, hidesInput: () => this.#pty?.hidesInput() ?? false });
    onAbort(signal, () => session.end());

    const end = await session.ended;
    screen.takeBack();
    seat.leave((await this.#pty?.exited)?.unread ?? "");
    this.#stage.write(this.#usage ? this.#view.cost(this.#usage, journal.state.spent) : this.#view.close());
    this.#stage.close();
    if (this.#protocolFd !== undefined) closeSync(this.#protocolFd);
    writeFileSync(attemptPath(loop.dir, id, "message.txt"), end.final.text, { mode: 0o600 });
    return end;
  }

  #spawn(request: SpawnRequest): AgentProcess {
    const { warden, loop, plan, screen } = this.#context;
    const ward = warden.watch(markOf(loop, this.#attempt.id));
    const env = { ...environmentFor(this.#context, this.#attempt), ...request.env, ...ward.env };
    const pty = new Pty({ ...request, env, cwd: plan.workdir, size: screen.size });
    ward.adopt(pty.pid);
    this.#pty = pty;
    this.#stage.follow(pty);
    return {
      exited: pty.exited.finally(ward.end),
      size: (): Size => screen.size,
      write: (text): void => pty.write(text),
      signal: (name): void => pty.signal(name),
      end: (): void => void ward.end(),
    };
  }

  #hear(event: AgentEvent): void {
    const { journal } = this.#context;
    // An agent's keep-alive lines go on while it hangs, so only what a person would see counts as life.
    if (event.kind !== "protocol") this.#attempt.touch();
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
        journal.record({ type: "delivered", ids: [event.id], by: "turn" });
        break;
      case "conversation":
        break;
      case "interrupted":
        journal.record({ type: "asking", reason: "interrupted; the agent waits for your message, or Enter to go on" });
        break;
      default:
        this.#stage.write(this.#view.draw(event));
    }
  }
}
