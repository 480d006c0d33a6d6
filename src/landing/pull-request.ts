import { join } from "node:path";
import * as v from "valibot";
import { refOf, unpushedIn, upstreamOf, wouldPublish } from "../git/branches.ts";
import type { Git } from "../git/git.ts";
import type { Candidate } from "../git/rebase.ts";
import type { WorkFlag } from "../loop/events.ts";
import { formatCount } from "../loop/format.ts";
import { InputError } from "../loop/input-error.ts";
import type { Plan } from "../plan/plan.ts";
import { commentOnce } from "../services/github/comments.ts";
import { flagsText } from "../services/github/flags.ts";
import { GitHubProject } from "../services/github/project.ts";
import { createPull, pullLinks, pullNumbered } from "../services/github/pulls.ts";
import { atTheStart, Refusal } from "../services/trouble.ts";
import type { StepContext } from "../steps/context.ts";
import type { LooseStep } from "../steps/hooks.ts";
import { networkStep } from "../steps/network.ts";
import { groupDir } from "../store/groups.ts";
import { readRecordIfAny, writeRecord } from "../store/json.ts";
import { withLock } from "../store/lock.ts";
import { shortHash } from "../store/paths.ts";
import type { StoredLoop } from "../store/runs.ts";
import { LocalBranch } from "./local-branch.ts";

/** The branch on GitHub that this remote-tracking ref stands for. */
async function baseOf(project: GitHubProject, upstream: string | null): Promise<string> {
  const remote = await project.remote();
  const prefix = remote.trackingRefOf("");
  if (upstream?.startsWith(prefix)) return upstream.slice(prefix.length);
  throw new InputError(
    `--land pr needs a branch of ${remote.name} to start from. Push yours with git push -u ${remote.name} HEAD.`,
  );
}

export async function checkPullRequest({ workdir, worktree, dryRun }: Plan): Promise<void> {
  if (!worktree) throw new InputError("--land pr is for work in a worktree. Leave out --no-worktree.");
  const project = new GitHubProject(workdir);
  const { checkout } = project;
  const upstream = await upstreamOf(checkout, await checkout.currentRef());
  await atTheStart(dryRun, () => baseOf(project, upstream));
  if (!upstream) throw new InputError("--land pr needs a remote branch to start from. Push yours with git push -u.");
}

/** `--land pr`: a group's waiting branch is pushed with each landing, and has one open pull request. */
export class PullRequest extends LocalBranch {
  readonly #project = new GitHubProject(this.git.dir);

  /** Fetches what the work will start from. Where that fails, the last known commit will do. */
  async fetch({ journal }: StepContext): Promise<void> {
    await atTheStart(false, async () => this.#project.tipOf(await baseOf(this.#project, this.trunk)));
    const left = (await unpushedIn(this.git, ["HEAD"])).length;
    const text = `it starts from ${this.trunk.replace("refs/remotes/", "")}, without your ${formatCount(left, "unpushed commit")}`;
    if (left > 0) journal.record({ type: "note", level: "warning", text });
  }

  async send({ base, commit }: Candidate, from: Git): Promise<boolean> {
    const { branch } = this.destination;
    const tip = await this.tip();
    if (tip.commit !== base) return false;
    if (await wouldPublish(from, await unpushedIn(this.git)))
      throw new Refusal("the work holds commits of a local branch that were never pushed, so it is not pushed either");
    const remote = await this.#project.remote();
    if (await remote.push(commit, branch, from)) return true;
    const theirs = await remote.fetch(branch);
    if (theirs) await this.git.run(["update-ref", refOf(branch), theirs, tip.waiting]);
    return false;
  }

  openStep({ loop, journal }: StepContext): LooseStep {
    const note = (text: string): void => journal.record({ type: "note", level: "info", text });
    const propose = (): Promise<undefined> => {
      const { open, task, iteration } = journal.state;
      const about = task ? `${task.id}: ${task.title}` : `${loop.name}, iteration ${iteration}`;
      return this.propose(loop, open?.flags ?? [], note, about);
    };
    return {
      ...networkStep("open-pr", "", propose),
      when: ({ results, failed }): boolean => "land" in results && !failed,
    };
  }

  /** Opens the pull request unless it is open, and tells it once of these flags on the work that `about` names. */
  propose(
    loop: StoredLoop,
    flags: readonly WorkFlag[],
    note: (text: string) => void,
    about?: string,
  ): Promise<undefined> {
    const lock = join(groupDir(loop), "pull-request.lock");
    return withLock(lock, () => this.#propose(loop, flagsText(flags, about), note));
  }

  async #propose(loop: StoredLoop, flags: string, note: (text: string) => void): Promise<undefined> {
    const { branch } = this.destination;
    const { commit, waiting } = await this.tip();
    const subjects = await this.git.run(["log", "--reverse", "--format=%s", `${this.trunk}..${commit}`]);
    if (!waiting || !subjects) return;
    const repository = await this.#project.repository();
    const known = await pullLinks(repository, { branch });
    const open = known.find(({ state }) => state === "OPEN");
    // It says which flags the body has, since a crash may follow the opening.
    const record = join(groupDir(loop), "pull-request.json");
    const key = `flags ${shortHash(flags)}`;
    if (open && flags && readRecordIfAny(record, v.string()) !== key)
      await commentOnce(repository, (await pullNumbered(repository, open.number)).id, key, flags);
    if (open || known.some(({ headRefOid }) => headRefOid === commit)) return;
    writeRecord(record, key);
    const body = [
      `The finished work of the loop ${loop.group}, in run ${loop.run.id} of onloop. What it finishes later is pushed here too.`,
      flags,
      `It begins with:\n\n${subjects.replace(/^/gm, "- ")}`,
    ];
    const { url } = await createPull(repository, {
      branch,
      base: await baseOf(this.#project, this.trunk),
      title: `${loop.group}: ${loop.label ?? subjects.split("\n")[0]}`,
      body: body.filter(Boolean).join("\n\n"),
    });
    note(`its pull request is ${url}`);
  }
}
