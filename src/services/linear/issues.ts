import { createHash } from "node:crypto";
import { outgoing } from "../outgoing.ts";
import { PAGE_INFO, type Page } from "../pages.ts";
import type { Backlog, Blocker, Discussion, Issue, Stage, Standing, Tracker } from "../tracker.ts";
import { branchFor } from "../tracker.ts";
import { nullIfMissing, Refusal } from "../trouble.ts";
import { ask, list } from "./api.ts";
import { type LinearSettings, type Scope, scopeOf } from "./scope.ts";

const STANDING = "state { id name } assignee { displayName }";
const RELATION_PAGE = `nodes { type issue { identifier state { type } } } ${PAGE_INFO}`;

// Nested page sizes multiply, and a query may cost 10,000 points.
const ISSUES = `query Issues($filter: IssueFilter!, $after: String) {
  page: issues(filter: $filter, first: 50, after: $after) {
    nodes {
      id identifier title url branchName priority sortOrder ${STANDING}
      inverseRelations(first: 10) { ${RELATION_PAGE} }
    }
    ${PAGE_INFO}
  }
}`;
const RELATIONS = `query Relations($id: String!, $after: String) {
  of: issue(id: $id) { page: inverseRelations(first: 100, after: $after) { ${RELATION_PAGE} } }
}`;
const ONE_ISSUE = `query Issue($id: String!) { issue(id: $id) { description archivedAt ${STANDING} } }`;
const COMMENTS = `query Comments($id: String!, $after: String) {
  of: issue(id: $id) {
    page: comments(first: 100, after: $after) { nodes { id body createdAt user { displayName } } ${PAGE_INFO} }
  }
}`;
const MOVE = `mutation Move($id: String!, $state: String!) {
  change: issueUpdate(id: $id, input: { stateId: $state }) { success }
}`;
const COMMENT = "mutation Comment($input: CommentCreateInput!) { change: commentCreate(input: $input) { success } }";

interface StandingNode {
  state: { id: string; name: string };
  assignee: { displayName: string } | null;
}

interface Relation {
  type: string;
  issue: { identifier: string; state: { type: string } };
}

interface IssueNode extends StandingNode {
  id: string;
  identifier: string;
  title: string;
  url: string;
  branchName: string;
  /** From 1, urgent, to 4, low; 0 is none. */
  priority: number;
  sortOrder: number;
  inverseRelations: Page<Relation>;
}

interface Details extends StandingNode {
  description: string | null;
  archivedAt: string | null;
}

interface CommentNode {
  id: string;
  body: string;
  createdAt: string;
  user: { displayName: string } | null;
}

const NO_PRIORITY = 5;
const ENDED: Readonly<Record<string, Blocker["state"]>> = {
  completed: "done",
  canceled: "dropped",
  duplicate: "dropped",
};
/** Linear's name for a branch holds a user's name and the title, in a format that a workspace can change. */
const PLAIN_BRANCH = /^\w[\w-]*(\/\w[\w-]*)*$/;

/** One team's issues. */
export class LinearIssues implements Tracker {
  readonly name = "Linear";
  readonly #scope: Scope;

  static async open(settings: LinearSettings): Promise<LinearIssues> {
    return new LinearIssues(await scopeOf(settings));
  }

  private constructor(scope: Scope) {
    this.#scope = scope;
  }

  async backlog(): Promise<Backlog> {
    const { filter, from } = this.#scope;
    const nodes = (await list<IssueNode>(ISSUES, { filter })).sort(
      (a, b) =>
        from.indexOf(a.state.id) - from.indexOf(b.state.id) ||
        (a.priority || NO_PRIORITY) - (b.priority || NO_PRIORITY) ||
        a.sortOrder - b.sortOrder,
    );
    const issues: Issue[] = [];
    for (const node of nodes) issues.push(issueOf(node, await list(RELATIONS, { id: node.id }, node.inverseRelations)));
    return { issues, refused: [] };
  }

  async standing({ key }: Issue): Promise<Standing> {
    const node = await detailsOf(key).catch(nullIfMissing);
    if (!node || node.archivedAt) return { stage: null, state: "archived or deleted", assignees: [] };
    const { from, states } = this.#scope;
    const stage = from.includes(node.state.id)
      ? "waiting"
      : (["progress", "review", "done"] as const).find((each) => states[each] === node.state.id);
    return { stage: stage ?? null, state: node.state.name, assignees: assigneesOf(node) };
  }

  async discussion({ key }: Issue): Promise<Discussion> {
    const remarks = (await list<CommentNode>(COMMENTS, { id: key }))
      .sort((a, b) => a.createdAt.localeCompare(b.createdAt))
      .map(({ user, body }) => ({ author: user?.displayName ?? "an integration", body }));
    return { description: (await detailsOf(key)).description ?? "", remarks, withheld: 0 };
  }

  move({ key, origin }: Issue, stage: Stage): Promise<void> {
    return change(MOVE, { id: key, state: stage === "waiting" ? origin : this.#scope.states[stage] });
  }

  /** The key becomes the comment's id, which a client may choose. */
  async comment(issue: Issue, key: string, body: string): Promise<void> {
    const id = uuidOf(`${issue.key} ${key}`);
    if ((await list<CommentNode>(COMMENTS, { id: issue.key })).some((comment) => comment.id === id)) return;
    await change(COMMENT, { input: { id, issueId: issue.key, body: outgoing(body) } });
  }
}

const detailsOf = async (id: string): Promise<Details> => (await ask<{ issue: Details }>(ONE_ISSUE, { id })).issue;

const assigneesOf = ({ assignee }: StandingNode): string[] => (assignee ? [assignee.displayName] : []);

async function change(mutation: string, variables: Record<string, unknown>): Promise<void> {
  const answer = await ask<{ change: { success: boolean } }>(mutation, variables);
  if (!answer.change.success) throw new Refusal("Linear did not make the change");
}

function issueOf(node: IssueNode, relations: readonly Relation[]): Issue {
  const { id: key, identifier: id, title, url, branchName } = node;
  const tag = id.toLowerCase();
  const branch = PLAIN_BRANCH.test(branchName) && branchName.includes(tag) ? branchName : branchFor(tag, title);
  const blockers = relations
    .filter(({ type }) => type === "blocks")
    .map(({ issue: { identifier, state } }) => ({
      id: identifier,
      tag: identifier.toLowerCase(),
      state: ENDED[state.type] ?? "open",
    }));
  return { key, id, tag, title, url, branch, origin: node.state.id, assignees: assigneesOf(node), blockers };
}

/** In the form of version 4, which is the one that Linear takes. */
const uuidOf = (text: string): string =>
  createHash("sha256")
    .update(text)
    .digest("hex")
    .replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
