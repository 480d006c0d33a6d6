import { setFlagsFromString } from "node:v8";

let isOptimising = true;

/**
 * For a process that holds little, runs for days beside many others, and pays for its size each time that it forks.
 * V8 would let tens of megabytes of garbage pile up, and its optimising compilers keep another ten for good.
 * Call it late: Node's own modules load slowly once a flag is set.
 */
export function staySmall(): void {
  for (const flag of ["--semi-space-growth-factor=1", "--optimize-for-size", "--no-opt", "--no-maglev"])
    setFlagsFromString(flag);
  isOptimising = false;
}

/** For the few kinds of work that are worth the optimiser's memory, since they take three times as long without it. */
export function expectHeavyWork(): void {
  if (!isOptimising) setFlagsFromString("--opt");
  isOptimising = true;
}
