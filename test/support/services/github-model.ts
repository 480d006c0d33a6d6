import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { addBuilds } from "./github-builds.ts";
import { answerError, pageOf } from "./service.ts";

export const USER = "owner";
export const NAME = "acme/notes";
export const URL = `http://github.localhost/${NAME}`;

export const notFound = (what) => answerError(`Could not resolve to ${what}.`, { type: "NOT_FOUND" });
export const unprocessable = (message) => answerError(message, { type: "UNPROCESSABLE" });

const by = (login) => ({
  author: login && { __typename: login.endsWith("[bot]") ? "Bot" : "User", login: login.replace("[bot]", "") },
  viewerDidAuthor: login === USER,
});

export const remark = (login, body, more) => ({
  ...by(login),
  body,
  id: body,
  authorCanPushToRepository: false,
  ...more,
});

const isIn = (wanted, value) => !wanted || wanted.includes(value);

/** Any list is a connection, and a list of words is one of labels or people. */
export function resolve(source, args, _context, { fieldName }) {
  const value = typeof source[fieldName] === "function" ? source[fieldName](args) : source[fieldName];
  if (!Array.isArray(value) || fieldName === "nodes") return value;
  const nodes = value
    .map((node) => (typeof node === "string" ? { name: node, login: node } : node))
    .filter((node) => !args.baseRefName || node.baseRefName === args.baseRefName)
    .filter((node) => isIn(args.states, node?.state) && (!args.headRefName || node.headRefName === args.headRefName));
  return pageOf(nodes, args, 100);
}

/** One repository's pull requests, issues and checks, over a real bare repository. */
export function modelOf(bare, changed) {
  const git = (...args) => spawnSync("git", ["--git-dir", bare, ...args], { encoding: "utf8" });
  // Every query asks for tips and merges, and starting git for each would be most of the mock's time.
  const tipOf = (branch) => {
    try {
      return readFileSync(join(bare, "refs/heads", branch), "utf8").trim();
    } catch {
      return git("rev-parse", "-q", "--verify", `refs/heads/${branch}`).stdout.trim();
    }
  };
  const merges = {};
  const mergeable = (...branches) =>
    (merges[branches.map(tipOf).join()] ??= git("merge-tree", ...branches).status === 0 ? "MERGEABLE" : "CONFLICTING");
  const nodes = new Map();
  const register = (__typename, fields) => {
    const node = { __typename, id: `${__typename}-${nodes.size}`, ...fields };
    nodes.set(node.id, node);
    return node;
  };

  const addItem = (type, list, { author = USER, labels = [], ...fields }) => {
    const number = model.pulls.length + model.issues.length + 1;
    const item = register(type, {
      number,
      url: `${URL}/${type === "Issue" ? "issues" : "pull"}/${number}`,
      state: "OPEN",
      body: "",
      repository,
      labels: [...labels],
      comments: [],
      say: (login, body) => item.comments.push(remark(login, body)),
      said: () => item.comments.map(({ body }) => body),
      ...by(author),
      ...fields,
    });
    list.push(item);
    return item;
  };

  const model = {
    tipOf,
    pulls: [],
    /** The user's, in other repositories. */
    pullsElsewhere: [],
    issues: [],
    labels: ["agent", "bug"],
    permissions: { [USER]: "admin", maintainer: "write", member: "read" },

    addIssue: (title, fields) =>
      addItem("Issue", model.issues, {
        title,
        labels: ["agent"],
        assignees: [],
        blockedBy: [],
        subIssues: [],
        ...fields,
      }),

    addPull(headRefName, { baseRefName = "main", ...fields } = {}) {
      const pull = addItem("PullRequest", model.pulls, {
        title: `About ${headRefName}`,
        headRefName,
        baseRefName,
        headRefOid: () => tipOf(headRefName) || "0".repeat(40),
        headRepository: repository,
        isCrossRepository: false,
        isDraft: false,
        mergeable: () => mergeable(baseRefName, headRefName),
        reviews: [],
        reviewThreads: [],
        addThread: (path, line, comments, more) =>
          pull.reviewThreads.push(
            register("PullRequestReviewThread", {
              path,
              line,
              comments,
              isResolved: false,
              isOutdated: false,
              ...more,
            }),
          ),
        ...fields,
      });
      return pull;
    },
  };
  const builds = addBuilds(model, { bare, url: URL, changed });

  const repository = register("Repository", {
    name: NAME.split("/")[1],
    owner: { __typename: "Organization", id: "acme", login: "acme" },
    nameWithOwner: NAME,
    url: URL,
    defaultBranchRef: { name: "main" },
    labels: () => model.labels,
    pullRequests: model.pulls,
    pullRequest({ number }) {
      return (
        model.pulls.find((pull) => pull.number === number) ?? notFound(`a PullRequest with the number of ${number}`)
      );
    },
    issues: ({ filterBy: { states, labels, assignee } }) =>
      model.issues.filter(
        (issue) =>
          isIn(states, issue.state) &&
          issue.labels.some((label) => isIn(labels, label)) &&
          (!assignee || issue.assignees.includes(assignee)),
      ),
    object: ({ oid }) => builds.commitOf(oid),
  });

  const root = {
    viewer: {
      login: USER,
      pullRequests: () => [...model.pullsElsewhere, ...model.pulls.filter((pull) => pull.viewerDidAuthor)],
    },
    repository: ({ owner, name }) => (`${owner}/${name}` === NAME ? repository : notFound("a Repository")),
    node: ({ id }) => nodes.get(id) ?? notFound("a node"),
    addComment({ input: { subjectId, body } }) {
      if (body.length > 65_536) return unprocessable("Body is too long");
      nodes.get(subjectId).say(USER, body);
      return changed(`comment on #${nodes.get(subjectId).number}`);
    },
    closeIssue({ input: { issueId, stateReason } }) {
      return changed(`close #${Object.assign(nodes.get(issueId), { state: "CLOSED", stateReason }).number}`);
    },
  };
  return { buildRoutes: builds.routes, model, root, repository, nodes };
}
