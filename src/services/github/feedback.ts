import { PAGE_INFO, type Page } from "../pages.ts";
import type { Discussion, Remark } from "../tracker.ts";
import { type Comment, commentsOn } from "./comments.ts";
import type { Repository } from "./repository.ts";
import { AUTHORED, type Writers } from "./writers.ts";

const COMMENT_PAGE = `nodes { body ${AUTHORED} } ${PAGE_INFO}`;

const BODY = "query PullBody($id: ID!) { node(id: $id) { ... on PullRequest { body } } }";
const REVIEWS = `query Reviews($id: ID!, $after: String) {
  of: node(id: $id) { ... on PullRequest {
    page: reviews(first: 100, after: $after, states: [APPROVED, CHANGES_REQUESTED, COMMENTED]) {
      nodes { state body ${AUTHORED} } ${PAGE_INFO}
    }
  } }
}`;
const THREADS = `query Threads($id: ID!, $after: String) {
  of: node(id: $id) { ... on PullRequest {
    page: reviewThreads(first: 50, after: $after) {
      nodes { id isResolved isOutdated path line originalLine comments(first: 20) { ${COMMENT_PAGE} } } ${PAGE_INFO}
    }
  } }
}`;
const REPLIES = `query Replies($id: ID!, $after: String) {
  of: node(id: $id) { ... on PullRequestReviewThread { page: comments(first: 100, after: $after) { ${COMMENT_PAGE} } } }
}`;

interface ThreadNode {
  id: string;
  isResolved: boolean;
  isOutdated: boolean;
  path: string;
  line: number | null;
  originalLine: number | null;
  comments: Page<Comment>;
}

export interface Thread {
  /** Such as `src/a.ts:12`. */
  place: string;
  remarks: Remark[];
}

export interface Feedback extends Discussion {
  reviews: Remark[];
  /** The unresolved ones. */
  threads: Thread[];
}

/** All that was said on one of the user's own pull requests by people who may be listened to. */
export async function feedbackOn(repository: Repository, id: string, writers: Writers): Promise<Feedback> {
  let withheld = 0;
  const heed = async (texts: readonly Comment[]): Promise<Remark[]> => {
    const heeded = await writers.remarksAmong(texts);
    withheld += texts.length - heeded.length;
    return heeded;
  };

  const { node } = await repository.graphql<{ node: { body: string } }>(BODY, { id });
  const remarks = await heed(await commentsOn(repository, id));
  const reviews = await heed(
    (await repository.list<Comment & { state: string }>(REVIEWS, { id }))
      .filter(({ body }) => body.trim() !== "")
      .map((review) => ({ ...review, body: `(${review.state.toLowerCase().replace("_", " ")}) ${review.body}` })),
  );
  const threads: Thread[] = [];
  for (const thread of await repository.list<ThreadNode>(THREADS, { id })) {
    if (thread.isResolved) continue;
    const said = await heed(await repository.list(REPLIES, { id: thread.id }, thread.comments));
    if (said.length > 0) threads.push({ place: placeOf(thread), remarks: said });
  }
  return { description: node.body, remarks, reviews, threads, withheld };
}

function placeOf({ path, line, originalLine, isOutdated }: ThreadNode): string {
  const at = line ?? originalLine;
  return `${path}${at ? `:${at}` : ""}${isOutdated ? " (the code has changed since)" : ""}`;
}
