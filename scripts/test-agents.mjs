// Runs the pinned agent CLIs against loopback model servers. Arguments go to vitest.
import { findNamespace, installClis, run } from "./agent-clis.mjs";

installClis();
run([process.execPath, "scripts/build.mjs"]);
const vitest = ["node_modules/vitest/vitest.mjs", "run", "--config", "test/real-agents/vitest.config.ts"];
run([...findNamespace(), process.execPath, ...vitest, ...process.argv.slice(2)]);
