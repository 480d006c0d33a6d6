import { join } from "node:path";
import type { Git } from "../git/git.ts";
import type { Integration, Move } from "../git/integration.ts";
import { unpushedIn, wouldPublish } from "../git/unpushed.ts";
import { upstreamOf } from "../git/upstream.ts";
import { formatCount } from "../loop/format.ts";
import { InputError } from "../loop/input-error.ts";
import type { Plan } from "../plan/plan.ts";
import { GitHubProject } from "../services/github/project.ts";
import { createPull, pullLinks } from "../services/github/pulls.ts";
import { atTheStart, Refusal } from "../services/trouble.ts";
import type { StepContext } from "../steps/context.ts";
import type { LooseStep } from "../steps/hooks.ts";
import type { Outlet } from "../steps/landing.ts";
import { networkStep } from "../steps/network.ts";
import { groupDir } from "../store/ledger.ts";
import { withLock } from "../store/lock.ts";

/** The branch on GitHub that this remote-tracking ref stands for. */
async function baseOf(project: GitHubProject, upstream: string | null): Promise<string> {
  const remote = await project.remote();
  const prefix = remote.trackingRefOf("");
  if (upstream?.startsWith(prefix)) return upstream.slice(prefix.length);
  throw new InputError(
    `--land pr needs a branch of ${remote.name} to start from. Push yours with git push -u ${remote.name} HEAD.`,
  );
}

export async function checkProposal({ workdir, worktree, dryRun }: Plan): Promise<void> {
  if (!worktree) throw new InputError("--land pr is for work in a worktree. Leave out --no-worktree.");
  const project = new GitHubProject(workdir);
  const { checkout } = project;
  const upstream = await upstreamOf(checkout, (await checkout.currentBranch()) ?? "HEAD");
  await atTheStart(dryRun, () => baseOf(project, upstream));
  if (!upstream) throw new InputError("--land pr needs a remote branch to start from. Push yours with git push -u.");
}

/** `--land pr`: a group's integration branch is pushed with each landing, and has one open pull request. */
export class Proposal implements Outlet {
  readonly #context: StepContext;
  readonly #integration: Integration;
  readonly #project: GitHubProject;

  constructor(context: StepContext, integration: Integration) {
    this.#context = context;
    this.#integration = integration;
    this.#project = new GitHubProject(context.plan.workdir);
  }

  /** Fetches what the work will start from. Where that fails, the last known commit will do. */
  async prepare(): Promise<void> {
    const { git, trunk } = this.#integration;
    await atTheStart(false, async () => this.#project.tipOf(await baseOf(this.#project, trunk)));
    const left = (await unpushedIn(git, ["HEAD"])).length;
    const text = `it starts from ${trunk.replace("refs/remotes/", "")}, without your ${formatCount(left, "unpushed commit")}`;
    if (left > 0) this.#context.journal.record({ type: "note", level: "warning", text });
  }

  async send({ from, to }: Move, worktree: Git): Promise<boolean> {
    const { git, branch } = this.#integration;
    if (await wouldPublish(worktree, await unpushedIn(git)))
      throw new Refusal("the work holds commits of a local branch that were never pushed, so it is not pushed either");
    const remote = await this.#project.remote();
    if (await remote.push(to, branch, worktree)) return true;
    const theirs = await remote.fetch(branch);
    if (theirs) await this.#integration.advance({ from, to: theirs });
    return false;
  }

  step(): LooseStep {
    const lock = join(groupDir(this.#context.loop), "pull-request.lock");
    return {
      ...networkStep("open-pr", "", () => withLock(lock, () => this.#open())),
      when: ({ results, failed }): boolean => "land" in results && !failed,
    };
  }

  async #open(): Promise<undefined> {
    const { loop, journal } = this.#context;
    const { git, branch, trunk } = this.#integration;
    const { commit, held } = await this.#integration.tip();
    const subjects = await git.run(["log", "--reverse", "--format=%s", `${trunk}..${commit}`]);
    if (!held || !subjects) return;
    const repository = await this.#project.repository();
    const known = await pullLinks(repository, { branch });
    if (known.some(({ state, headRefOid }) => state === "OPEN" || headRefOid === commit)) return;
    const { url } = await createPull(repository, {
      branch,
      base: await baseOf(this.#project, trunk),
      title: `${loop.group}: ${loop.label ?? subjects.split("\n")[0]}`,
      body: `The finished work of the loop ${loop.group}, in run ${loop.run.id} of onloop. What it finishes later is pushed here too. It begins with:\n\n${subjects.replace(/^/gm, "- ")}`,
    });
    journal.record({ type: "note", level: "info", text: `its pull request is ${url}` });
  }
}
