import * as v from "valibot";
import { BOOLEAN, NUMBER, TEXT } from "../../store/shapes.ts";
import { outgoing } from "../outgoing.ts";
import { PAGE_INFO } from "../pages.ts";
import { LABELLED_NODE, LABELS } from "./labels.ts";
import type { Repository } from "./repository.ts";
import { AUTHORED, AUTHORED_NODE } from "./writers.ts";

const LINK = "number url state headRefName headRefOid baseRefName isCrossRepository";
const PULL = `${LINK} id title mergeable headRepository { nameWithOwner } ${LABELS} ${AUTHORED}`;

// A search would lag behind, and the repository's own list would have GitHub try everybody's merges.
const OWN_PULLS = `query OwnPulls($after: String) {
  of: viewer { page: pullRequests(states: OPEN, first: 50, after: $after) {
    nodes { ${PULL} repository { id } } ${PAGE_INFO}
  } }
}`;
const ONE_PULL = `query Pull($id: ID!, $number: Int!) {
  node(id: $id) { ... on Repository { pullRequest(number: $number) { ${PULL} } } }
}`;
const LINKS = `query PullLinks($id: ID!, $states: [PullRequestState!], $branch: String, $after: String) {
  of: node(id: $id) { ... on Repository {
    page: pullRequests(states: $states, headRefName: $branch, first: 100, after: $after) { nodes { ${LINK} } ${PAGE_INFO} }
  } }
}`;
const CREATE = `mutation CreatePull($input: CreatePullRequestInput!) {
  createPullRequest(input: $input) { pullRequest { ${LINK} } }
}`;

const MAX_TITLE_CHARACTERS = 250;

const LINK_NODE = v.object({
  number: NUMBER,
  url: TEXT,
  state: v.picklist(["OPEN", "CLOSED", "MERGED"]),
  headRefName: TEXT,
  headRefOid: TEXT,
  baseRefName: TEXT,
  isCrossRepository: BOOLEAN,
});
const PULL_NODE = v.object({
  ...LINK_NODE.entries,
  ...LABELLED_NODE.entries,
  ...AUTHORED_NODE.entries,
  id: TEXT,
  title: TEXT,
  mergeable: v.picklist(["MERGEABLE", "CONFLICTING", "UNKNOWN"]),
  /** Null once the fork is deleted. */
  headRepository: v.nullable(v.object({ nameWithOwner: TEXT })),
});

export type PullLink = v.InferOutput<typeof LINK_NODE>;
export type Pull = v.InferOutput<typeof PULL_NODE>;

/** The user's open pull requests, the oldest first. */
export async function ownPulls(repository: Repository): Promise<Pull[]> {
  const node = v.object({ ...PULL_NODE.entries, repository: v.object({ id: TEXT }) });
  const everywhere = await repository.list(OWN_PULLS, {}, node);
  return everywhere.filter((pull) => pull.repository.id === repository.id).sort((a, b) => a.number - b.number);
}

export async function pullNumbered(repository: Repository, number: number): Promise<Pull> {
  const data = v.object({ node: v.object({ pullRequest: PULL_NODE }) });
  return (await repository.graphql(ONE_PULL, { id: repository.id, number }, data)).node.pullRequest;
}

/** Anybody can give a fork's branch any name, so only the repository's own branches count. */
export async function pullLinks(
  repository: Repository,
  filter: { states?: PullLink["state"][]; branch?: string },
): Promise<PullLink[]> {
  const links = await repository.list(LINKS, { id: repository.id, ...filter }, LINK_NODE);
  return links.filter(({ isCrossRepository }) => !isCrossRepository);
}

export interface Proposal {
  branch: string;
  base: string;
  title: string;
  body: string;
}

export async function createPull(repository: Repository, { branch, base, title, body }: Proposal): Promise<PullLink> {
  const input = {
    repositoryId: repository.id,
    headRefName: branch,
    baseRefName: base,
    title: [...outgoing(title)].slice(0, MAX_TITLE_CHARACTERS).join(""),
    body: outgoing(body),
  };
  const data = v.object({ createPullRequest: v.object({ pullRequest: LINK_NODE }) });
  return (await repository.graphql(CREATE, { input }, data)).createPullRequest.pullRequest;
}
