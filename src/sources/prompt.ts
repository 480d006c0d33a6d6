import type { Settlement, Source } from "../loop/ports.ts";

/** The classic loop: the same prompt again and again, until the agent says that it is complete or stuck. */
export const promptSource: Source = {
  next: async () => ({ kind: "task", task: null }),
  claims: (findings) => findings.some((finding) => finding.kind === "signal" && finding.signal === "complete"),
  holds: async () => true,
  async settle({ kind, reason }): Promise<Settlement> {
    if (kind === "done") return { ending: { outcome: "complete", reason } };
    return kind === "stuck" ? { ending: { outcome: "stuck", reason } } : {};
  },
  close: async (): Promise<void> => {},
};
