import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const COUNT = 60;
const IMPOSSIBLE = "S13";
const LAST = `S${COUNT}`;
const IDS = Array.from({ length: COUNT }, (_, index) => `S${index + 1}`);
const GOOD = IDS.filter((id) => id !== IMPOSSIBLE);

/** Every third story needs an earlier one, and the last needs all the good ones. */
const needsOf = (id, index) => (id === LAST ? GOOD.slice(0, -1) : index > 6 && index % 3 === 0 ? [IDS[index - 7]] : []);

/** Every other story appends to one file, which conflicts. The impossible one never passes the check. */
const work = (home) => `id=$ONLOOP_TASK_ID
fault() { echo "$id $1" >> "${home}/faults"; }
[ $id != ${LAST} ] || { touch "${home}/at-the-last"; until [ -e "${home}/morning" ]; do sleep 0.1; done; }
! git cat-file -e "main:$id.txt" 2> /dev/null || fault again
for need in $(cat "needs/$id"); do [ -e "$need.txt" ] || fault "without-$need"; done
echo $id > $id.txt
grep -v '^[<=>|]\\{7\\}' shared.txt > "${home}/$ONLOOP_LOOP.shared"; cp "${home}/$ONLOOP_LOOP.shared" shared.txt
[ $((\${id#S} % 2)) = 0 ] || grep -qx $id shared.txt || echo $id >> shared.txt
grep -qx "learned in $id" progress.txt || echo "learned in $id" >> progress.txt
[ $id != ${IMPOSSIBLE} ] || [ $ONLOOP_TRY -lt 3 ] || { echo '<promise>STUCK</promise>'; exit; }
sed -i "/\\"id\\": \\"$id\\"/,/passes/s/\\"passes\\": false/\\"passes\\": true/" prd.json
git add -A && git commit -qm $id || true`;

/** Six workers on one list. A killed agent costs its story a try, of which there are plenty. */
export const stories = {
  name: "stories",
  unit: "stories",
  exitCode: 2,

  setUp(stage) {
    const userStories = IDS.map((id, index) => ({ id, title: id, dependsOn: needsOf(id, index), passes: false }));
    stage.write("prd.json", JSON.stringify({ userStories }, null, 2));
    for (const { id, dependsOn } of userStories) stage.write(`needs/${id}`, dependsOn.join(" "));
    stage.write("shared.txt", "top\n");
    stage.write("progress.txt", "");
    stage.write(
      "onloop.toml",
      `[loops.w]
prompt = "Build it."
agent-cmd = '${stage.agent(work(stage.home))}'
tasks = "prd.json"
progress = "progress.txt"
workers = 6
verify = "! test -e ${IMPOSSIBLE}.txt && ! grep -q '^<<<<<<<' shared.txt"
tries = 1000
max-failures = 0
max-stalls = 0
backoff = "10ms"`,
    );
    stage.git("add", "-A");
    stage.git("commit", "-qm", "Plan");
  },

  isDone: (stage) => existsSync(join(stage.home, "at-the-last")),

  windDown: (stage) => writeFileSync(join(stage.home, "morning"), ""),

  judge(stage, loops) {
    const linesOf = (text) => text.split("\n").filter(Boolean);
    const onMain = (path) => linesOf(stage.git("show", `main:${path}`));
    const added = linesOf(stage.git("log", "--format=", "--name-only", "--diff-filter=A", "main"));
    const timesIn = (lines, wanted) => lines.filter((line) => line === wanted).length;
    const [shared, notes] = [onMain("shared.txt"), onMain("progress.txt")];
    const marked = JSON.parse(onMain("prd.json").join("")).userStories.flatMap(({ id, passes }) => (passes ? id : []));
    const traces = (id) => [
      timesIn(added, `${id}.txt`),
      timesIn(marked, id),
      timesIn(notes, `learned in ${id}`),
      ...(id.slice(1) % 2 ? [timesIn(shared, id)] : []),
    ];
    const faultsPath = join(stage.home, "faults");
    const faults = existsSync(faultsPath) ? linesOf(readFileSync(faultsPath, "utf8")) : [];
    const events = loops.flatMap((loop) => stage.journal(loop));
    const conflicts = events.filter(({ cause, reason }) => cause === "redo" && reason.includes("conflict")).length;
    const branches = linesOf(stage.git("branch", "--format=%(refname:short)")).filter((name) => name !== "main");
    return {
      lost: GOOD.filter((id) => traces(id).includes(0)).map((id) => `${id} ${traces(id)}`),
      repeated: [
        ...GOOD.filter((id) => traces(id).some((times) => times > 1)),
        ...faults.filter((line) => /again/.test(line)),
      ],
      left: loops.flatMap((loop) =>
        stage
          .evidence(loop)
          .filter(({ what }) => what === "crowded")
          .map(() => loop.name),
      ),
      others: {
        "stories begun without what they need": faults.filter((line) => line.includes("without")),
        "traces of the impossible story on main": [added, marked, shared]
          .flat()
          .filter((line) => line.startsWith(IMPOSSIBLE)),
        "worktrees left": linesOf(stage.git("worktree", "list")).slice(1),
      },
      summary: `${GOOD.length} good stories; ${conflicts} conflicts sent back; ${branches.length} branches hold unlanded work`,
    };
  },
};
