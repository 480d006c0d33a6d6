import type { Ending } from "../loop/outcome.ts";
import type { Source } from "../loop/ports.ts";

/** The classic loop: the same prompt again and again, until the agent says that it is complete or stuck. */
export const promptSource: Source = {
  next: async () => ({ kind: "task", task: null }),
  claims: (findings) => findings.some((finding) => finding.kind === "signal" && finding.signal === "complete"),
  async settle(_task, { kind, reason }): Promise<Ending | null> {
    if (kind === "done") return { outcome: "complete", reason };
    return kind === "stuck" ? { outcome: "stuck", reason } : null;
  },
};
