import * as v from "valibot";
import { InputError } from "../../loop/input-error.ts";
import type { Schema } from "../../store/json.ts";
import { TEXT } from "../../store/shapes.ts";
import { allPages, type Page, pageOf } from "../pages.ts";
import { parseAnswer } from "../trouble.ts";
import { bodyOf, gh } from "./gh.ts";

type Variables = Readonly<Record<string, unknown>>;

const VIEW = v.object({
  id: TEXT,
  url: v.pipe(TEXT, v.url()),
  nameWithOwner: TEXT,
  defaultBranchRef: v.object({ name: TEXT }),
});

const ALLOW_ESCAPES = "--allow-escape-sequences";
const NO_REPOSITORY = /no git remotes|none of the git remotes|not a git repo|could not resolve to a repository/i;

/** One repository on GitHub. What is sent travels on gh's stdin, so no text can become an argument. */
export class Repository {
  readonly id: string;
  /** As `owner/name`. */
  readonly name: string;
  readonly defaultBranch: string;
  readonly #host: string;
  readonly #dir: string;

  /** The one that gh itself would work on in this folder. */
  static async open(dir: string): Promise<Repository> {
    const named = process.env.GH_REPO ? ["--", process.env.GH_REPO] : [];
    const output = await gh(dir, ["repo", "view", "--json", "id,url,nameWithOwner,defaultBranchRef", ...named]);
    if (output.failed && NO_REPOSITORY.test(output.complaint))
      throw new InputError(`gh finds no GitHub repository for ${dir}: ${output.complaint}`);
    return new Repository(dir, parseAnswer("GitHub", VIEW, bodyOf(output)));
  }

  private constructor(dir: string, { id, url, nameWithOwner, defaultBranchRef }: v.InferOutput<typeof VIEW>) {
    this.id = id;
    this.name = nameWithOwner;
    this.defaultBranch = defaultBranchRef.name;
    this.#host = new URL(url).host;
    this.#dir = dir;
  }

  async graphql<Data>(query: string, variables: Variables, data: Schema<Data>): Promise<Data> {
    const body = await this.#api("POST", "graphql", { query, variables });
    return parseAnswer("GitHub", v.object({ data }), body).data as Data;
  }

  /** All of a list. The query takes `$after`, and calls the list `page` and whatever holds it `of`. */
  list<Node>(query: string, variables: Variables, node: Schema<Node>, first?: Page<Node>): Promise<Node[]> {
    const data = v.object({ of: v.object({ page: pageOf(node) }) });
    return allPages(async (after) => (await this.graphql(query, { ...variables, after }, data)).of.page, first);
  }

  /** For the little that GraphQL lacks. The path starts at the repository. */
  rest(method: string, path: readonly (string | number)[], body?: Variables): Promise<string> {
    return this.#api(method, `repos/${this.name}/${path.map(encodeURIComponent).join("/")}`, body);
  }

  async #api(method: string, path: string, body: Variables | undefined): Promise<string> {
    const args = ["api", "--hostname", this.#host, "--include", "--method", method, path];
    const output = await gh(this.#dir, body ? [...args, "--input", "-"] : args, JSON.stringify(body));
    // A newer gh holds back a log with colours in it unless it is given a flag, which an older one does not know.
    return bodyOf(output.complaint.includes(ALLOW_ESCAPES) ? await gh(this.#dir, [...args, ALLOW_ESCAPES]) : output);
  }
}
