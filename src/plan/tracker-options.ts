import * as v from "valibot";
import { InputError } from "../loop/input-error.ts";
import { FEEDBACK_LABEL } from "../services/github/attention.ts";
import { promptPart } from "./prompt-lookup.ts";
import * as is from "./values.ts";

const state = is.text("STATE");
const label = is.text("LABEL");

/** True stands for the branch that is checked out. */
const buildTarget: is.Kind<string | true | undefined> = {
  placeholder: "[BRANCH|PR]",
  mayBeBare: true,
  stored: v.union([v.string(), v.literal(true)]),
  schema: { type: ["boolean", "number", "string"] },
  parse(raw, { fill }): string | true | undefined {
    if (typeof raw === "boolean") return raw || undefined;
    const written = raw === "" ? "" : fill(is.textOf(typeof raw === "number" ? String(raw) : raw)).trim();
    if (/^@|\s/.test(written)) is.refuse(raw, "is no branch and no pull request. Put the prompt before --ci.");
    return written || true;
  },
};

/** For one loop's own flags, where a filter whose tracker was forgotten would leave a plain loop that never ends. */
export function checkTrackerFlags(given: Record<string, unknown>): void {
  for (const tracker of ["linear", "issues"]) {
    const stray = Object.keys(given).find((flag) => flag.startsWith(`${tracker}-`) && given[flag] !== undefined);
    if (stray && !given[tracker]) throw new InputError(`--${stray} is for a loop with --${tracker}. Add that.`);
  }
}

export const TRACKERS = {
  ci: {
    kind: buildTarget,
    help: "Push fixes until the GitHub checks pass: of this branch, another, or a pull request",
  },
  prs: {
    kind: is.toggle,
    help: "Mend your open pull requests that have the label or a conflict. A backlog does this first, unless --no-prs",
  },
  "prs-label": { kind: label, default: FEEDBACK_LABEL, help: "The label that asks for changes" },
  linear: { kind: is.text("TEAM"), help: "Take this Linear team's issues to reviewed pull requests" },
  "linear-from": {
    kind: is.many(state),
    default: ["Todo", "Backlog"],
    help: "The states to take issues from, in order. Without it Todo, then Backlog",
  },
  "linear-progress": { kind: state, default: "In Progress", help: "The state while it is built" },
  "linear-review": { kind: state, default: "In Review", help: "The state while it is reviewed" },
  "linear-done": { kind: state, default: "Done", help: "The state once its pull request is open" },
  "linear-project": { kind: is.text("NAME"), help: "Only this project's issues" },
  "linear-label": { kind: label, help: "Only issues with this label" },
  "linear-assignee": { kind: is.text("NAME"), help: "Only this person's issues: a name, an email address, me or none" },
  issues: { kind: label, help: "Take the GitHub issues with this label to reviewed pull requests" },
  "issues-progress": { kind: label, default: "in progress", help: "The label while it is built" },
  "issues-review": { kind: label, default: "in review", help: "The label while it is reviewed" },
  "issues-assignee": { kind: is.text("LOGIN"), help: "Only this person's issues" },
  "review-prompt": { kind: promptPart, help: "For the agent that reviews an issue's work, in place of @review-issue" },
  "resolve-prompt": { kind: promptPart, help: "For the agent that answers the review, in place of @resolve-review" },
  "trust-author": {
    kind: is.many(is.text("LOGIN")),
    default: [],
    help: "A person or an app[bot] without write access whose text on GitHub may reach the agent",
  },
};
