import type { Environment } from "../loop/agent.ts";
import type { Attempt } from "../loop/step.ts";
import { ownProgram } from "../process/programs.ts";
import { attemptPath } from "../store/paths.ts";
import type { StepContext } from "./context.ts";

/** The name of the step whose agent does the work. */
export const MAIN_STEP = "agent";

/** The whole environment of an attempt. */
export function environmentFor({ env, plan, loop, journal }: StepContext, { id, task, results }: Attempt): Environment {
  const { maxIterations, open } = journal.state;
  const agent = results[MAIN_STEP];
  const agentId = { iteration: id.iteration, step: MAIN_STEP, attempt: open?.attempts[MAIN_STEP] ?? 1 };
  const vars = Object.entries(plan.vars).map(([name, value]) => [
    `ONLOOP_VAR_${name.toUpperCase().replaceAll("-", "_")}`,
    value,
  ]);
  return {
    ...env,
    ...Object.fromEntries(vars),
    PWD: plan.workdir,
    ONLOOP_BIN: ownProgram("onloop")[1],
    ONLOOP_RUN: loop.run.id,
    ONLOOP_LOOP: loop.name,
    ONLOOP_ITERATION: String(id.iteration),
    ONLOOP_MAX_ITERATIONS: String(maxIterations ?? 0),
    ONLOOP_ATTEMPT: String(id.attempt),
    ...(task && { ONLOOP_TASK_ID: task.id, ONLOOP_TRY: String(task.try) }),
    ...(task?.file && { ONLOOP_TASK_FILE: task.file }),
    ...(agent && {
      ONLOOP_EXIT_CODE: String(agent.exitCode ?? 1),
      ONLOOP_MESSAGE_FILE: attemptPath(loop.dir, agentId, "message.txt"),
    }),
  };
}
