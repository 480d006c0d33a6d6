import type { Plan } from "../../plan/plan.ts";
import { GitHubIssues } from "../../services/github/issues.ts";
import { type GitHubProject, remembered } from "../../services/github/project.ts";
import { LinearIssues } from "../../services/linear/issues.ts";
import { BuildLane } from "./build-lane.ts";
import { IssueLane } from "./issue-lane.ts";
import type { Lane } from "./lane.ts";
import { PullLane } from "./pull-lane.ts";

function linearLane(project: GitHubProject, plan: Plan, team: string): Lane {
  const scope = { team, project: plan.linearProject, label: plan.linearLabel, assignee: plan.linearAssignee };
  const states = {
    from: plan.linearFrom,
    progress: plan.linearProgress,
    review: plan.linearReview,
    done: plan.linearDone,
  };
  const open = remembered(() => LinearIssues.open({ ...scope, ...states }));
  return new IssueLane(project, `Linear ${JSON.stringify(scope).toLowerCase()}`, open);
}

function gitHubLane(project: GitHubProject, plan: Plan, label: string): Lane {
  const scope = { label, assignee: plan.issuesAssignee };
  const settings = { ...scope, progress: plan.issuesProgress, review: plan.issuesReview, trusted: plan.trustAuthor };
  const open = remembered(async () => GitHubIssues.open(await project.repository(), settings));
  return new IssueLane(project, `GitHub ${JSON.stringify(scope).toLowerCase()}`, open);
}

/** In the order in which they are asked. */
export const lanesOf = (project: GitHubProject, plan: Plan): Lane[] => [
  ...(typeof plan.ci === "string" ? [new BuildLane(project, plan, plan.ci)] : []),
  ...(plan.prs ? [new PullLane(project, plan)] : []),
  ...(plan.linear ? [linearLane(project, plan, plan.linear)] : []),
  ...(plan.issues ? [gitHubLane(project, plan, plan.issues)] : []),
];
