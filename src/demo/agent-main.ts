// The scripted agent of `onloop demo`. It acts out one chore, answers what it is told meanwhile, and exits.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { DemoInput, DemoOutput } from "../agents/demo/provider.ts";
import { type Chore, SCRIPTS } from "./scripts.ts";

const USD_PER_TOKEN = 0.000_006;

const inbox: DemoInput[] = [];
let tokens = 0;

const emit = (output: DemoOutput): void => void process.stdout.write(`${JSON.stringify(output)}\n`);
const about = (ms: number): number => ms * (0.6 + Math.random() * 0.8);

async function stream(kind: "text" | "thinking", text: string): Promise<void> {
  for (const word of `${text}\n`.match(/\S+\s*/g) ?? []) {
    emit({ kind, text: word });
    await sleep(about(70));
  }
}

const answer = (text: string): Promise<void> =>
  stream("text", `You said "${text}". I am only a script, but a real agent would act on that now.`);

/** Answers whatever has come in, and after an interruption waits for a message. */
async function listen(): Promise<void> {
  for (let isInterrupted = false; isInterrupted || inbox.length > 0; await sleep(50)) {
    const input = inbox.shift();
    if (!input) continue;
    isInterrupted = input.kind === "interrupt";
    emit(input.kind === "say" ? { kind: "delivered", id: input.id } : { kind: "interrupted" });
    if (input.kind === "say") await answer(input.text);
  }
}

async function useTool(name: string, summary: string, result: string, ms: number): Promise<void> {
  emit({ kind: "tool", name, summary, input: summary, subagent: false });
  // The tool is over at once if a person has spoken, so that nobody waits for their answer.
  for (const untilMs = Date.now() + about(ms); inbox.length === 0 && Date.now() < untilMs; ) await sleep(50);
  emit({ kind: "tool-result", text: result, isError: false, subagent: false });
  tokens += Math.round(about(4000));
  emit({ kind: "usage", usage: { costUsd: tokens * USD_PER_TOKEN, tokens } });
  await listen();
}

async function perform({ thought, file, command, result, report }: Chore, notes: string): Promise<void> {
  await stream("thinking", thought);
  await useTool("Read", file, "", 1500);
  await useTool("Edit", file, `+${Math.round(about(40))} -${Math.round(about(9))}`, 3000);
  await useTool("Bash", command, result, 8000);
  if (existsSync("notes")) appendFileSync(notes, `${report}\n`);
  await stream("text", report);
  await listen();
  emit({ kind: "final", text: report });
}

process.stdin.setRawMode(true);
createInterface({ input: process.stdin, terminal: false }).on("line", (line) => inbox.push(JSON.parse(line)));

const { ONLOOP_LOOP: name = "", ONLOOP_ITERATION: iteration = "1" } = process.env;
const { chores = [] } = SCRIPTS[name] ?? SCRIPTS.tests ?? {};
const held = /\n## Messages from[^\n]*\n\n(.*)\n$/s.exec(readFileSync(process.argv[2] ?? "", "utf8"))?.[1];
if (held) await answer(held);
await perform(chores[(Number(iteration) - 1) % chores.length] as Chore, `notes/${name}.md`);
process.exit(0);
