import * as v from "valibot";
import { BOOLEAN, NUMBER, TEXT } from "../../store/shapes.ts";
import { PAGE_INFO, pageOf } from "../pages.ts";
import type { Discussion, Remark } from "../tracker.ts";
import { COMMENT, type Comment, commentsOn } from "./comments.ts";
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

const REVIEW = v.object({ ...COMMENT.entries, state: TEXT });
const THREAD = v.object({
  id: TEXT,
  isResolved: BOOLEAN,
  isOutdated: BOOLEAN,
  path: TEXT,
  line: v.nullable(NUMBER),
  originalLine: v.nullable(NUMBER),
  comments: pageOf(COMMENT),
});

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

  const { node } = await repository.graphql(BODY, { id }, v.object({ node: v.object({ body: TEXT }) }));
  const remarks = await heed(await commentsOn(repository, id));
  const reviews = await heed(
    (await repository.list(REVIEWS, { id }, REVIEW))
      .filter(({ body }) => body.trim() !== "")
      .map((review) => ({ ...review, body: `(${review.state.toLowerCase().replace("_", " ")}) ${review.body}` })),
  );
  const threads: Thread[] = [];
  for (const thread of await repository.list(THREADS, { id }, THREAD)) {
    if (thread.isResolved) continue;
    const said = await heed(await repository.list(REPLIES, { id: thread.id }, COMMENT, thread.comments));
    if (said.length > 0) threads.push({ place: placeOf(thread), remarks: said });
  }
  return { description: node.body, remarks, reviews, threads, withheld };
}

function placeOf({ path, line, originalLine, isOutdated }: v.InferOutput<typeof THREAD>): string {
  const at = line ?? originalLine;
  return `${path}${at ? `:${at}` : ""}${isOutdated ? " (the code has changed since)" : ""}`;
}
