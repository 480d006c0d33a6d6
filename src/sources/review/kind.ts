import type { SourceKind } from "../workflow.ts";

export const reviewKind: SourceKind = {
  optionIn: ({ review, reviewPr }) => (reviewPr ? "--review-pr" : review && "--review"),
  goal: () => "a pass changes no finding",
  check: async (plan) => (await import("./workflow.ts")).checkReview(plan),
  open: async (context) => (await import("./workflow.ts")).openReview(context),
};
