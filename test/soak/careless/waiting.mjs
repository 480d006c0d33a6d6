import { setTimeout as sleep } from "node:timers/promises";

export const POLL_MS = 15;
/** A run that launches and checks nothing for this long, and does not end, hangs. */
export const HANG_MS = 60_000;

export const within = (ms, promise) => Promise.race([promise, sleep(ms, undefined, { ref: false })]);
