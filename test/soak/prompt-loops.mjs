import { writeFileSync } from "node:fs";
import { join } from "node:path";

const NAMES = ["a", "b", "c", "d", "e", "f"];

/** Six plain loops. A killed agent is retried, so every iteration must be worked to its end, once. */
export const promptLoops = {
  name: "prompt-loops",

  setUp(stage) {
    const seen = `echo "seen $ONLOOP_ITERATION" >> "${stage.home}/evidence/$ONLOOP_LOOP"`;
    stage.write(
      "onloop.toml",
      `[defaults]
agent-cmd = '${stage.agent('echo "$ONLOOP_ITERATION" | tee -a "$ONLOOP_LOOP.txt"')}'
cmd-after = '[ "$ONLOOP_EXIT_CODE" != 0 ] || ${seen}'
stop-when = 'test -e "${stage.home}/morning"'
on-failure = "retry"
retries = 1000
backoff = "10ms"
${NAMES.map((name) => `[loops.${name}]\nprompt = "Work."\n`).join("")}`,
    );
  },

  windDown: (stage) => writeFileSync(join(stage.home, "morning"), ""),

  judge(stage, loops) {
    const iterations = loops.flatMap((loop) => iterationsOf(stage, loop));
    const namesOf = (isWanted) => iterations.filter(isWanted).map(({ name }) => name);
    const late = iterations.filter((each) => count(each.notes, "done") > 1 && !isRepeated(each));
    return {
      lost: namesOf(isLost),
      repeated: namesOf(isRepeated),
      left: namesOf(({ notes }) => count(notes, "crowded") > 0).map((name) => `at the start of ${name}`),
      summary: `${iterations.length} iterations; ${late.length} ran again after a kill between an agent's last line and its record`,
    };
  },
};

const count = (notes, wanted) => notes.filter(({ what }) => what === wanted).length;

/** The last iteration may have met the goal with an agent that was killed, so it is left out unless it was done. */
function iterationsOf(stage, loop) {
  const evidence = stage.evidence(loop);
  const journal = stage.journal(loop);
  const last = Math.max(loop.iteration, ...evidence.map(({ iteration }) => iteration || 0));
  return Array.from({ length: last }, (_, index) => {
    const isIt = ({ iteration }) => iteration === index + 1;
    const from = evidence.findIndex(isIt);
    return {
      name: `${loop.name} ${index + 1}`,
      notes: evidence.filter(isIt),
      /** All that was noted from its first start to its last. */
      span: evidence.slice(from, evidence.findLastIndex((note) => isIt(note) && note.what === "start") + 1),
      events: journal.filter(isIt),
      isLast: index + 1 === last,
    };
  }).filter(({ isLast, notes }) => !isLast || count(notes, "done") > 0);
}

const isLost = ({ notes, events, isLast }) =>
  count(notes, "done") === 0 ||
  !events.some(({ type, verdict }) => type === "iteration-ended" && (isLast || verdict.kind === "again"));

function isRepeated({ notes, span, events }) {
  const starts = notes.filter(({ what }) => what === "start");
  const agent = events.filter(({ step }) => step === "agent");
  const finishedAt = agent.findIndex(({ result }) => result?.kind === "ok");
  return (
    events.filter(({ type }) => type === "iteration-ended").length > 1 ||
    (finishedAt >= 0 && finishedAt < agent.length - 1) ||
    new Set(starts.map(({ attempt }) => attempt)).size < starts.length ||
    // Started again after the after-hook had seen it succeed, after a later iteration, or with no kill to explain it.
    span.some(
      ({ what, iteration }) =>
        iteration > starts[0].iteration || (what === "seen" && iteration === starts[0].iteration),
    ) ||
    (count(notes, "done") > 1 && count(span, "kill") === 0)
  );
}
