import { parentPort, workerData } from "node:worker_threads";
import { playNight } from "./night.mjs";

parentPort.on("message", async (seed) => {
  const failed = (error) => ({
    codes: [],
    tally: [],
    launches: 0,
    violations: [{ kind: "the soak failed", detail: error.stack }],
  });
  parentPort.postMessage(await playNight(seed, workerData).catch(failed));
});
