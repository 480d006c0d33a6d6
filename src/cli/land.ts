import { nameOf } from "../git/branches.ts";
import { catchUp } from "../git/catch-up.ts";
import { Integration } from "../git/integration.ts";
import { InputError } from "../loop/input-error.ts";
import { readPlan } from "../plan/plan.ts";
import { findTargets } from "../runs/find.ts";
import { Board } from "../sources/file/board.ts";
import { turnToMerge } from "../steps/landing.ts";
import type { StoredLoop } from "../store/runs.ts";
import { command, runFlag } from "./command.ts";
import { print } from "./print.ts";

export default command({
  usage: "LOOP",
  example: "onloop land stories",
  words: [1, 1],
  flags: runFlag,
  async run({ words, flags }): Promise<number> {
    const loop = (await findTargets(words, flags))[0]?.loop as StoredLoop;
    const plan = readPlan(loop);
    if (!plan.worktree) throw new InputError(`${loop.group} works in your checkout, so it has no branch to land.`);
    if (plan.land === "pr")
      throw new InputError(`The work of ${loop.group} goes to pull requests. Merge them on GitHub.`);
    const integration = await Integration.open(loop, plan);
    const board = plan.tasks ? new Board(loop, plan) : null;
    const { branch, target } = integration;
    const turn = turnToMerge(integration);
    await turn.take(new AbortController().signal, () => print("Waiting for another landing to finish."));
    const result = await catchUp(integration, loop, board?.sharedIn(integration) ?? []);
    if (result.kind !== "refused") await board?.update((state) => Object.assign(state, { isBehind: false }));
    turn.give();
    if (result.kind === "refused") print(`Nothing was changed, because ${result.reason}. The work stays on ${branch}.`);
    if (result.kind === "landed") print(`Landed ${result.commits} on ${nameOf(target)}.`);
    if (result.kind === "nothing") print(`${nameOf(target)} has all the finished work of ${loop.group}.`);
    return result.kind === "refused" ? 1 : 0;
  },
});
