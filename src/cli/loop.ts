import { InputError } from "../loop/input-error.ts";
import { isUnfinished } from "../loop/state.ts";
import { mergeDrafts, userDefaults } from "../plan/draft.ts";
import { MAX_LOOPS } from "../plan/layout.ts";
import { OPTION_GROUPS } from "../plan/options.ts";
import { originAt } from "../plan/parse-options.ts";
import { checkPlan, makePlan, type Plan, readPlan } from "../plan/plan.ts";
import { type PromptPart, promptPart } from "../plan/prompt-lookup.ts";
import * as is from "../plan/values.ts";
import type { Sighting } from "../store/liveness.ts";
import { createRun, listLoops, listRuns, type Run } from "../store/runs.ts";
import { command, detachFlag, MANY } from "./command.ts";
import { currentProject, lookAtRuns } from "./find.ts";
import { carryOnHere, draftOfFlags, startRun, storeLoop, storePlan } from "./launch.ts";
import { readStdin } from "./stdin.ts";

export default command({
  usage: "PROMPT… [options] [-- agent args]",
  example: 'onloop loop @task.md "Start with the parser." -n 10 --verify "npm test"',
  words: [0, MANY],
  flags: {
    pane: { kind: is.toggle, help: "Open it in the project's tmux run, starting one if need be" },
    ...detachFlag,
  },
  options: OPTION_GROUPS,
  takesAgentArgs: true,
  async run({ words, flags, options, rest }): Promise<undefined> {
    if (flags.detach && !flags.pane) throw new InputError("--detach is for a loop in a pane. Add --pane.");
    const draft = mergeDrafts(userDefaults(), draftOfFlags(options), rest.length > 0 ? { agentArgs: rest } : {});
    const plan = makePlan({ ...draft, prompt: await promptOf(words) }, process.cwd());
    checkPlan(plan, {});
    if (plan.dryRun) return (await import("./dry-run.ts")).printDryRun([plan], {});
    return flags.pane ? runInPane(plan, flags.detach) : runHere(plan);
  },
});

async function promptOf(words: readonly string[]): Promise<PromptPart[]> {
  const parts = words.length === 0 && !process.stdin.isTTY ? ["-"] : words;
  if (parts.filter((word) => word === "-").length > 1)
    throw new InputError("Stdin can be read only once. Give - once.");
  const named = parts.map((word) => (word === "-" ? null : promptPart.parse(word, originAt(process.cwd()))));
  const base64 = parts.includes("-") ? (await readStdin()).toString("base64") : "";
  if (words.length === 0 && base64 === "") return [];
  return named.map((part) => part ?? { kind: "stdin", base64 });
}

/** The loop that `--resume` means: by its log if that is all that was given, and else by its name. */
async function findResumable(plan: Plan): Promise<Sighting | undefined> {
  if (!plan.resume) return undefined;
  const isSame = ({ loop }: Sighting): boolean =>
    plan.log && !plan.id ? readPlan(loop).log === plan.log : loop.name === plan.name;
  const found = (await lookAtRuns(listRuns(currentProject()))).find((each) => isUnfinished(each.state) && isSame(each));
  if (found?.live) throw new InputError(`${found.loop.name} is running already. See onloop status.`);
  return found;
}

/** A name that was not chosen gives way to those that are taken. */
function withFreeName(plan: Plan, taken: readonly string[]): Plan {
  let name = plan.name;
  for (let suffix = 2; !plan.id && taken.includes(name); suffix++) name = `${plan.name}-${suffix}`;
  return { ...plan, name };
}

const liveNames = async (): Promise<string[]> =>
  (await lookAtRuns(listRuns(currentProject()))).filter(({ live }) => live).map(({ loop }) => loop.name);

async function runHere(plan: Plan): Promise<never> {
  const resumable = await findResumable(plan);
  if (resumable) return carryOnHere(resumable, plan);
  const named = plan.id ? plan : withFreeName(plan, await liveNames());
  const { ownLoop } = await import("../runner/own.ts");
  return ownLoop(storeLoop(createRun({ project: currentProject(), layout: null, budget: {} }), named), {
    kind: "here",
  });
}

async function runInPane(plan: Plan, detach: boolean | undefined): Promise<undefined> {
  const [{ attachOrExplain, runsThatAreUp, startInPanes, whileLaunching }, { checkTmux }] = await Promise.all([
    import("./panes.ts"),
    import("../tmux/server.ts"),
  ]);
  await checkTmux();
  const project = currentProject();
  const run = await whileLaunching(project, async (): Promise<Run> => {
    const resumable = (await findResumable(plan))?.loop;
    if (resumable) {
      storePlan(resumable, plan);
      await startInPanes(resumable.run, [resumable]);
      return resumable.run;
    }
    const [up] = await runsThatAreUp(listRuns(project));
    const inRun = up ? listLoops(up).map(({ name }) => name) : [];
    const named = withFreeName(plan, [...inRun, ...(await liveNames())]);
    if (!up) return startRun(project, null, { budget: {}, plans: [named] });
    if (inRun.includes(named.name)) {
      throw new InputError(
        `Run ${up.id} has a loop named ${named.name}. Choose another --id, or carry that one on: onloop resume ${named.name}`,
      );
    }
    if (inRun.length >= MAX_LOOPS)
      throw new InputError(
        `Run ${up.id} has ${MAX_LOOPS} loops, the most that a run can have. Close it with onloop down.`,
      );
    checkPlan(named, up.budget);
    await startInPanes(up, [storeLoop(up, named)]);
    return up;
  });
  return attachOrExplain(run, detach);
}
