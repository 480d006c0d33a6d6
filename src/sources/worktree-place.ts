import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { Git } from "../git/git.ts";
import { Integration } from "../git/integration.ts";
import { pathIn, Worktree, type WorktreeSettings, worktreeDir } from "../git/worktree.ts";
import { InputError } from "../loop/input-error.ts";
import type { Workspace } from "../loop/ports.ts";
import type { StepResult } from "../loop/step.ts";
import type { Plan } from "../plan/plan.ts";
import { findProgram } from "../process/programs.ts";
import type { StepContext } from "../steps/context.ts";
import { byExitCode, commandStep, type LooseStep } from "../steps/hooks.ts";
import { Landing } from "../steps/landing.ts";
import { lockIfDeserted } from "../store/liveness.ts";
import { listLoops, projectOf } from "../store/runs.ts";
import type { Place, PlaceSettings } from "./workflow.ts";

export async function checkWorktree({ workdir }: Plan): Promise<void> {
  const root = projectOf(workdir);
  const fix = "or work in place, with one worker and no --worktree";
  if (!existsSync(join(root, ".git")))
    throw new InputError(
      `Worktrees need a git repository, and ${workdir} is in none. Run git init and commit, ${fix}.`,
    );
  if (!findProgram("git", process.env.PATH, root)) throw new InputError(`Worktrees need git. Install it, ${fix}.`);
  if (!(await new Git(root).commitOf("HEAD")))
    throw new InputError(`Worktrees start from a commit, and ${root} has none. Make one, ${fix}.`);
}

export async function openWorktreePlace(outer: StepContext, { keeper, branch }: PlaceSettings): Promise<Place> {
  const { plan, loop, journal } = outer;
  const integration = await Integration.open(loop, plan, branch);
  const proposal = plan.land === "pr" ? new (await import("./proposal.ts")).Proposal(outer, integration) : undefined;
  await proposal?.prepare();
  const kept = keeper ? [plan.tasks, plan.progress] : [];
  const settings: WorktreeSettings = {
    loop,
    journal,
    workdir: plan.workdir,
    copy: plan.worktreeCopy,
    shared: kept.flatMap((path) => (path && pathIn(integration.git.dir, path)) || []),
    base: async () => (await integration.tip()).commit,
  };
  const worktree = await Worktree.open(settings);
  const context = { ...outer, plan: movedPlan(plan, worktree, keeper !== undefined) };
  const landing = new Landing(context, worktree, integration, keeper, proposal);
  const workspace: Workspace = {
    async prepare(): ReturnType<Workspace["prepare"]> {
      const preparation = await worktree.prepare();
      const { progress } = context.plan;
      if (progress && !keeper) mkdirSync(dirname(progress), { recursive: true });
      if (progress && !keeper) appendFileSync(progress, "");
      return preparation;
    },
    rest: async () => landing.rest(),
    async release(): Promise<void> {
      landing.close();
      await worktree.release();
      if (keeper?.isOver()) await clearAfterTheDead(settings);
      if (!(await integration.tidy()) || proposal) return;
      const text = `its work waits on the branch ${integration.branch}; onloop land ${loop.group} merges it`;
      journal.record({ type: "note", level: "warning", text });
    },
  };
  return { context, workspace, setUp: setUpSteps(context, worktree), worktree, landing };
}

/** For a source that says where each task's work starts, and takes that work away itself. */
export async function openBareWorktree(
  outer: StepContext,
  base: WorktreeSettings["base"],
): Promise<Place & { worktree: Worktree }> {
  const { plan, loop, journal } = outer;
  const worktree = await Worktree.open({
    loop,
    journal,
    workdir: plan.workdir,
    copy: plan.worktreeCopy,
    shared: [],
    base,
  });
  const context = { ...outer, plan: movedPlan(plan, worktree, false) };
  const workspace: Workspace = {
    prepare: () => worktree.prepare(),
    rest: async () => {},
    release: () => worktree.release(),
  };
  return { context, workspace, setUp: setUpSteps(context, worktree), worktree, landing: null };
}

/** The plan as the worktree sees it. Prompts stay in the checkout, where the person edits them, unless one is the task file. */
function movedPlan(plan: Plan, worktree: Worktree, isKept: boolean): Plan {
  const move = (path: string): string => worktree.counterpartOf(path) ?? (isKept ? worktree.copyOf(path) : path);
  return {
    ...plan,
    workdir: worktree.workdir,
    tasks: plan.tasks && move(plan.tasks),
    progress: plan.progress && move(plan.progress),
    prompt: plan.prompt.map((part) =>
      part.kind === "file" && part.path === plan.tasks ? { ...part, path: move(part.path) } : part,
    ),
  };
}

const setUpSteps = (context: StepContext, worktree: Worktree): LooseStep[] =>
  context.plan.worktreeSetup ? [setUpStep(context, worktree, context.plan.worktreeSetup)] : [];

const setUpStep = (context: StepContext, worktree: Worktree, command: string): LooseStep => ({
  ...commandStep(context, "worktree-setup", command, async (end): Promise<StepResult> => {
    await worktree.noteByProducts();
    worktree.remember({ isSetUp: end.exitCode === 0 });
    return byExitCode(end);
  }),
  when: () => !worktree.memory.isSetUp,
});

/** Once the group's work is over, a worker that died has no more use for its worktree. */
async function clearAfterTheDead(settings: WorktreeSettings): Promise<void> {
  const { name, group, run } = settings.loop;
  for (const loop of listLoops(run)) {
    if (loop.group !== group || loop.name === name || !existsSync(worktreeDir(loop))) continue;
    const lock = await lockIfDeserted(loop.dir);
    try {
      // Its own runner, or a colleague, may have removed it since.
      if (lock && existsSync(worktreeDir(loop))) await (await Worktree.open({ ...settings, loop })).dismantle();
    } finally {
      lock?.release();
    }
  }
}
