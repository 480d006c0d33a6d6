import type { Agent, AgentEvent, Launch, Provider, Session, TurnEnd } from "../../loop/agent.ts";
import { ownProgram } from "../../process/programs.ts";

/** What the scripted agent is told, a line of JSON each. It answers in onloop's own events, and last with `final`. */
export type DemoInput = { kind: "say"; id: number; text: string } | { kind: "interrupt" };
export type DemoOutput = AgentEvent | { kind: "final"; text: string };

/** The scripted agent behind `onloop demo`. */
export const demo: Provider = {
  name: "demo",
  markers: [],
  configure: (): Agent => ({
    mode: "streamed",
    about: {
      name: "a scripted demo",
      model: "none",
      permissions: "notes in its own folder",
      payer: "nobody; its costs are make-believe",
    },
    argv: ownProgram("demo-agent"),
    reportsUsage: true,
    account: "demo",
    checkPrompt: (): void => {},
    start,
  }),
};

function start({ spawn, emit, promptFile }: Launch): Session {
  let partial = "";
  let final: string | undefined;
  // Until the agent has spoken, its pty would echo what it is told.
  let onReady = (): void => {};
  const ready = new Promise<void>((resolve) => {
    onReady = resolve;
  });
  const process = spawn({
    argv: [...ownProgram("demo-agent"), promptFile],
    onOutput(text): void {
      onReady();
      const lines = (partial + text).split("\r\n");
      partial = lines.pop() ?? "";
      for (const line of lines) {
        const output: DemoOutput = line.startsWith('{"kind"') ? JSON.parse(line) : { kind: "notice", text: line };
        emit({ kind: "protocol", line });
        if (output.kind === "final") final = output.text;
        else emit(output);
      }
    },
  });
  const tell = (input: DemoInput): void => void ready.then(() => process.write(`${JSON.stringify(input)}\n`));
  return {
    ended: process.exited.then(
      ({ code: exitCode }): TurnEnd =>
        final === undefined
          ? { kind: "failed", reason: `exit code ${exitCode}`, exitCode, final: { text: "" } }
          : { kind: "finished", exitCode, final: { text: final } },
    ),
    say: ({ id, text }) => tell({ kind: "say", id, text }),
    interrupt: () => tell({ kind: "interrupt" }),
    end: () => process.end(),
  };
}
