import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { formatCount } from "../../loop/format.ts";
import { buildOf, type Check } from "../../services/github/checks.ts";
import { commentOnce } from "../../services/github/comments.ts";
import { jobLog, whatMatters } from "../../services/github/job-log.ts";
import type { GitHubProject } from "../../services/github/project.ts";
import { pullLinks, pullNumbered } from "../../services/github/pulls.ts";
import { NoLongerWanted, Refusal } from "../../services/trouble.ts";
import { type Brief, type OwnTask, type Route, type Survey, type TaskList, tipSchema } from "../tracker/list.ts";
import { paragraphs, quoted, section } from "../tracker/wording.ts";
import { type BuildTarget, lookUp, pullNumberIn } from "./target.ts";

/** In the worktree, where an agent may read without asking. */
const LOG_FILE = ".onloop-ci/failed.log";
/** The jobs of a matrix mostly fail alike. */
const MAX_EXCERPTS = 5;
const MAX_LOGS = 20;

const subjectSchema = v.object({
  target: tipSchema,
  failed: v.array(
    v.object({ name: v.string(), url: v.nullable(v.string()), summary: v.string(), job: v.nullable(v.number()) }),
  ),
});
export type RedBuild = v.InferOutput<typeof subjectSchema>;

export interface BuildOptions {
  /** A branch, or a pull request's number or address. */
  wanted: string;
  trustAuthor: readonly string[];
  dryRun?: boolean | undefined;
  workdir(): string;
}

/** The checks of one branch's newest commit. Only they can show that a fix has worked. */
export class BuildList implements TaskList<RedBuild> {
  readonly kind = "build";
  readonly name: string;
  readonly subjectSchema = subjectSchema;
  readonly #project: GitHubProject;
  readonly #options: BuildOptions;

  constructor(project: GitHubProject, options: BuildOptions) {
    this.name = `build ${options.wanted}`;
    this.#project = project;
    this.#options = options;
  }

  check(): Promise<BuildTarget> {
    return lookUp(this.#project, this.#options.wanted, this.#options.trustAuthor);
  }

  async survey(): Promise<Survey<RedBuild>> {
    try {
      return await this.#surveyOf(await this.check());
    } catch (error) {
      if (error instanceof NoLongerWanted) return { offers: [], clear: error.message };
      throw error;
    }
  }

  async #surveyOf(target: BuildTarget): Promise<Survey<RedBuild>> {
    const { id, remote, branch, commit, hint } = target;
    const build = await buildOf(await this.#project.repository(), commit);
    const at = `${id} at ${commit.slice(0, 7)}`;
    if (build.kind === "green") return { offers: [], clear: `the checks of ${at} pass` };
    if (build.kind === "pending") return { offers: [], clear: "", pending: `${at}: ${build.reason}${hint}` };
    const [first, ...others] = build.failed;
    const title = `Fix ${first?.name}${others.length > 0 ? ` and ${formatCount(others.length, "other check")}` : ""}`;
    const subject = { target, failed: build.failed };
    const findRoute = async (): Promise<Route | null> =>
      (await this.#project.remoteNamed(remote).fetch(branch)) === commit
        ? { remote, branch, start: commit, merges: [] }
        : null;
    return { offers: [{ key: this.name, id, title, version: commit, subject, findRoute }], clear: "" };
  }

  async brief({ subject: { target, failed } }: OwnTask<RedBuild>): Promise<Brief> {
    const logs: string[] = [];
    for (const check of failed.slice(0, MAX_LOGS)) logs.push(await this.#logOf(check));
    const file = logs.some(Boolean)
      ? this.#keep(logs.map((log, index) => `===== ${failed[index]?.name}\n${log}\n`))
      : undefined;
    const excerpts = failed.slice(0, MAX_EXCERPTS).map(({ name, url, summary }, index) => {
      const told = whatMatters(logs[index] || summary);
      return section(name, paragraphs(url, told ? quoted(told) : "It gives no log."));
    });
    const others = failed.slice(MAX_EXCERPTS).map(({ name }) => name);
    return {
      about: paragraphs(
        `These checks fail on ${target.branch}, at the commit ${target.commit}.`,
        ...excerpts,
        others.length > 0 && `These fail too: ${others.join(", ")}.`,
        file && `The whole logs are in ${LOG_FILE}.`,
      ),
      orders: "Find the cause, fix it, and check the fix here.",
      file,
    };
  }

  async assertStillOpen(): Promise<void> {
    const { id, commit } = await this.check();
    const { kind } = await buildOf(await this.#project.repository(), commit);
    if (kind === "green") throw new NoLongerWanted(`the checks of ${id} have passed meanwhile`);
  }

  /** A branch may have no pull request, and then nothing is posted. */
  async commentOnPull({ subject }: OwnTask<RedBuild>, key: string, text: string): Promise<void> {
    const repository = await this.#project.repository();
    const number =
      pullNumberIn(this.#options.wanted) ??
      (await pullLinks(repository, { branch: subject.target.branch, states: ["OPEN"] }))[0]?.number;
    if (number) await commentOnce(repository, (await pullNumbered(repository, number)).id, key, text);
  }

  /** A log may have expired. */
  async #logOf({ job }: Pick<Check, "job">): Promise<string> {
    try {
      return job ? await jobLog(await this.#project.repository(), job) : "";
    } catch (error) {
      if (error instanceof Refusal) return "";
      throw error;
    }
  }

  #keep(logs: readonly string[]): string {
    const path = join(this.#options.workdir(), LOG_FILE);
    if (this.#options.dryRun) return path;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(join(dirname(path), ".gitignore"), "*\n");
    writeFileSync(path, logs.join("\n"));
    return path;
  }
}
