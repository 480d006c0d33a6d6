import type { Environment } from "../loop/agent.ts";
import type { Attempt } from "../loop/step.ts";
import { ownProgram } from "../process/programs.ts";
import { attemptPath } from "../store/paths.ts";
import type { StepContext } from "./context.ts";

/** The name of the step whose agent does the work. */
export const MAIN_STEP = "agent";

/** What all that a loop starts is given, within an iteration or between two. */
export function loopEnvironment({ env, plan, loop, journal }: StepContext): Environment {
  const { iteration, maxIterations } = journal.state;
  const vars = Object.entries(plan.vars).map(([name, value]) => [`ONLOOP_VAR_${variableName(name)}`, value]);
  return {
    ...env,
    ...Object.fromEntries(vars),
    PWD: plan.workdir,
    ONLOOP_BIN: ownProgram("onloop")[1],
    ONLOOP_RUN: loop.run.id,
    ONLOOP_LOOP: loop.name,
    ONLOOP_ITERATION: String(iteration),
    ONLOOP_MAX_ITERATIONS: String(maxIterations ?? 0),
  };
}

const variableName = (name: string): string => name.toUpperCase().replace(/\W/g, "_");

/** The whole environment of an attempt. */
export function environmentFor(context: StepContext, { id, task, results }: Attempt): Environment {
  const { loop, journal } = context;
  const agent = results[MAIN_STEP];
  const agentId = { iteration: id.iteration, step: MAIN_STEP, attempt: journal.state.open?.attempts[MAIN_STEP] ?? 1 };
  return {
    ...loopEnvironment(context),
    ONLOOP_ATTEMPT: String(id.attempt),
    ...(task && { ONLOOP_TASK_ID: task.id, ONLOOP_TRY: String(task.try) }),
    ...(task?.file && { ONLOOP_TASK_FILE: task.file }),
    ...(agent && {
      ONLOOP_EXIT_CODE: String(agent.exitCode ?? 1),
      ONLOOP_MESSAGE_FILE: attemptPath(loop.dir, agentId, "message.txt"),
    }),
  };
}
