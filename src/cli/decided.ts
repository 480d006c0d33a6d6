import type { Voice } from "../landing/by-hand.ts";
import { EXIT_CODES } from "../loop/outcome.ts";
import { isHolding } from "../runs/answer.ts";
import type { Decided } from "../runs/decide.ts";
import { lookAt, type Sighting } from "../store/liveness.ts";
import { listLoops, type Run } from "../store/runs.ts";
import { harmless } from "../terminal/style.ts";
import { print } from "./print.ts";

export const VOICE: Voice = {
  say: (text) => print(harmless(text)),
  hear: (text) => void process.stderr.write(harmless(text)),
};

/** Prints it, and gives the exit code. */
export function report({ isRefused, text }: Decided): number {
  VOICE.say(text);
  return isRefused ? EXIT_CODES.stuck : 0;
}

/** The latest loop of this name, if it waits with held work. */
export async function holdingLoop(name: string, runs: readonly Run[]): Promise<Sighting | undefined> {
  const loops = runs.flatMap(listLoops).filter((loop) => loop.name === name);
  return (await Promise.all(loops.map((loop) => lookAt(loop)))).find(isHolding);
}
