import { setTimeout as sleep } from "node:timers/promises";
import { type Attempt, findingsOf, type StepResult } from "../../loop/step.ts";
import { mainStepOf } from "../../plan/step-plans.ts";
import type { StepContext } from "../../steps/context.ts";
import { effectStep } from "../../steps/effect.ts";
import type { LooseStep } from "../../steps/hooks.ts";
import { openPlace } from "../place.ts";
import type { Workflow } from "../workflow.ts";
import { Board } from "./board.ts";
import { switchTo } from "./branch.ts";
import { nameOf } from "./brief.ts";
import { containmentIn } from "./containment.ts";
import { Desk, type Reading } from "./desk.ts";
import { warnOfEarlierWork } from "./earlier-work.ts";
import { GRACE_MS, TaskSource } from "./source.ts";

const REREAD_MS = 200;

export async function openTasks(outer: StepContext): Promise<Workflow> {
  const { plan, loop, journal } = outer;
  const board = new Board(loop, plan);
  const { branch } = await board.ledger.read();
  // The person may have gone to another branch while the loop was down.
  if (branch && !plan.worktree && journal.state.iteration > 0) await switchTo(branch, plan.workdir, plan.tasks ?? "");
  if (journal.state.iteration === 0 && !plan.worker?.index) await warnOfEarlierWork(outer);
  const desk = new Desk(outer, board);
  const place = await openPlace(outer, { keeper: desk, branch });
  desk.context = place.context;
  const containment = containmentIn(place);

  let isMarked = false;
  const handOut: LooseStep = {
    ...effectStep("hand-out", "", async ({ task }) => {
      isMarked = await desk.handOut();
      await containment.beforeAgent(task?.key ?? "");
      return undefined;
    }),
    when: ({ failed }) => !failed,
    perishable: true,
  };
  const claim: LooseStep = {
    ...effectStep("claim", "", (attempt) => readClaim(board, desk, attempt)),
    when: ({ results }) => mainStepOf(plan) in results || (isMarked && "hand-out" in results),
  };
  const { workspace } = place;
  const rest = (): Promise<void> => workspace.rest().then(containment.afterSteps);
  return {
    source: new TaskSource(board, desk, containment),
    place: { ...place, workspace: { ...workspace, rest } },
    beforeAgent: [handOut],
    // An agent that was cut off after its mark has finished, unless its work has been sent back to it since.
    needsAgent: () => !isMarked || (journal.state.open?.redos ?? 0) > 0,
    afterAgent: [claim],
  };
}

async function readClaim(board: Board, desk: Desk, { task, results }: Attempt): Promise<StepResult | undefined> {
  const reading = await readPatiently(board, desk);
  if (reading.kind === "broken") {
    const feedback = `The task file can no longer be read. ${reading.problem}\n\nRepair it, keeping every task and every edit that was meant, and do nothing else. Its last good version is ${reading.goodCopy}.`;
    return { kind: "redo", step: mainStepOf(desk.context.plan), reason: reading.problem, feedback };
  }
  const { marked } = reading;
  if (marked.length > 0) {
    const reason = `the agent marked ${marked.map(nameOf).join(", ")}`;
    return { kind: "ok", finding: { kind: "claim", tasks: marked.map(({ key }) => key), reason } };
  }
  if (!findingsOf(results).some((found) => found.kind === "signal" && found.signal === "complete")) return undefined;
  const reason = `${task && nameOf(task)} is not marked done in the task file`;
  const feedback = `The agent said that all was complete, but ${reason}, and only the mark counts.`;
  return { kind: "ok", finding: { kind: "refuted", reason, feedback } };
}

async function readPatiently(board: Board, desk: Desk): Promise<Reading> {
  for (const deadline = Date.now() + GRACE_MS; ; await sleep(REREAD_MS)) {
    const isLastLook = Date.now() >= deadline;
    const reading = await board.update((state) => {
      if (isLastLook && desk.restore(state))
        desk.context.journal.record({
          type: "note",
          level: "warning",
          text: "the task file had gone, and is put back",
        });
      return desk.collect(state);
    });
    if (reading.kind === "read" || isLastLook) return reading;
  }
}
