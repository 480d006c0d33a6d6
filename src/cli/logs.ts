import { jsonLines, type LogOptions, plainText, readPassages } from "../audit/log.ts";
import type { Passage } from "../audit/transcript.ts";
import * as is from "../plan/values.ts";
import type { ProjectTask } from "../runs/tasks.ts";
import { harmless } from "../terminal/style.ts";
import { command, jsonFlag, runFlag } from "./command.ts";
import { attemptFlags, checkFilter, findOneLoop, iterationFlag } from "./moment.ts";
import { printStream } from "./print-stream.ts";
import { taskMeant } from "./task-meant.ts";

async function* passagesOfTries({ tries }: ProjectTask, options: LogOptions): AsyncGenerator<Passage> {
  for (const [index, { loop, iteration, isRunning }] of tries.entries()) {
    if ((options.iteration ?? iteration) !== iteration) continue;
    yield { tone: "heading", text: `try ${index + 1} of ${tries.length} · ${loop.name} · run ${loop.run.id}\n` };
    yield* readPassages(loop.dir, { ...options, iteration, follow: options.follow && isRunning });
  }
}

export default command({
  usage: "[LOOP|TASK] [-i N] [-f]",
  example: "onloop logs tests -i 3 --step verify",
  words: [0, 1],
  flags: {
    ...iterationFlag,
    ...attemptFlags,
    follow: { kind: is.toggle, alias: "f", help: "Go on printing until the loop ends" },
    ...runFlag,
    ...jsonFlag,
  },
  async run({ words, flags }): Promise<undefined> {
    const draw = flags.json ? jsonLines : plainText;
    const task = await taskMeant(words, flags.run);
    if (task?.tries.length === 0) return void console.error(`${harmless(task.id)} has had no try.`);
    if (task) return void (await printStream(draw(passagesOfTries(task, flags))));
    const found = await findOneLoop(words, flags.run);
    if (!flags.follow || !found.live) checkFilter(found, flags);
    await printStream(draw(readPassages(found.loop.dir, flags)));
  },
});
