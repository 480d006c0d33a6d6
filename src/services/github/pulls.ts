import { outgoing } from "../outgoing.ts";
import { PAGE_INFO } from "../pages.ts";
import { LABELS, type Labelled } from "./labels.ts";
import type { Repository } from "./repository.ts";
import { AUTHORED, type Authored } from "./writers.ts";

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

export interface PullLink {
  number: number;
  url: string;
  state: "OPEN" | "CLOSED" | "MERGED";
  headRefName: string;
  headRefOid: string;
  baseRefName: string;
  isCrossRepository: boolean;
}

export interface Pull extends PullLink, Labelled, Authored {
  id: string;
  title: string;
  mergeable: "MERGEABLE" | "CONFLICTING" | "UNKNOWN";
  /** Null once the fork is deleted. */
  headRepository: { nameWithOwner: string } | null;
}

/** The user's open pull requests, the oldest first. */
export async function ownPulls(repository: Repository): Promise<Pull[]> {
  const everywhere = await repository.list<Pull & { repository: { id: string } }>(OWN_PULLS, {});
  return everywhere.filter((pull) => pull.repository.id === repository.id).sort((a, b) => a.number - b.number);
}

export async function pullNumbered(repository: Repository, number: number): Promise<Pull> {
  const variables = { id: repository.id, number };
  return (await repository.graphql<{ node: { pullRequest: Pull } }>(ONE_PULL, variables)).node.pullRequest;
}

/** Anybody can give a fork's branch any name, so only the repository's own branches count. */
export async function pullLinks(
  repository: Repository,
  filter: { states?: PullLink["state"][]; branch?: string },
): Promise<PullLink[]> {
  const links = await repository.list<PullLink>(LINKS, { id: repository.id, ...filter });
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
  const created = await repository.graphql<{ createPullRequest: { pullRequest: PullLink } }>(CREATE, { input });
  return created.createPullRequest.pullRequest;
}
