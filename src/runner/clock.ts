import type { Clock } from "../loop/ports.ts";

export const systemClock: Clock = {
  now: Date.now,
  random: Math.random,
  every(ms, tick): () => void {
    const timer = setInterval(tick, ms);
    return () => clearInterval(timer);
  },
};
