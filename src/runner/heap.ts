import { setFlagsFromString } from "node:v8";

/**
 * V8 lets tens of megabytes of garbage pile up before it collects. A runner holds little, runs for days beside many
 * others, and pays for its size each time that it forks. Call it late: Node's own modules load slowly once a flag is set.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--optimize-for-size");
}
