import { basename, join, relative, resolve } from "node:path";
import { BEHAVIOURS } from "./behaviours.mjs";
import { wordsInFolder, wordsInObjects } from "./search.mjs";
import { actingAs, shell } from "./stage.mjs";
import { taskListAt } from "./task-list.mjs";

const MAX_ADDED_TASKS = 2;

const RESOLVE = `files=$(git diff -z --name-only --relative --diff-filter=U | tr '\\0' '\\n'; grep -ls '^<<<<<<<' shared.txt)
[ -n "$files" ] || exit 1
printf '%s\\n' "$files" | while IFS= read -r file; do
  [ ! -f "$file" ] || sed -i '/^[<=>|]\\{7\\}/d' "$file"; git add -- "$file"
done
git rebase --continue || git commit -q --no-edit -m Resolve; true`;

/** One launch of the agent: what its behaviours are made of, and the record of what came of them. */
export class Turn {
  finished = [];
  claimed = new Set();
  #night;
  #dir;
  #env;
  #number;
  #paths = new Set();
  #built = new Set();
  #answer = { text: "I did what I could.", code: 0 };

  constructor(night, { dir, env, prompt }) {
    const { ledger, plan, format } = night;
    this.#night = night;
    this.#dir = dir;
    this.#env = { ...env, ...actingAs("agent") };
    this.#number = ledger.turns.push(this);
    this.prompt = prompt;
    this.loop = env.ONLOOP_LOOP;
    this.branch = ledger.branch;
    this.task = /\b(T\d+) [A-Z]/.exec(prompt.slice(Math.max(0, prompt.indexOf("Your task"))))?.[1];
    this.list = taskListAt(resolve(dir, env.ONLOOP_TASK_FILE ?? format.name), format);
    this.name = plan.turns[(this.#number - 1) % plan.turns.length] ?? "builds";
    this.wipes = BEHAVIOURS[this.name].wipes;
  }

  /** Does the turn's work, and notes which lines it removed or gave to git. */
  play() {
    const { stage, ledger } = this.#night;
    const root = resolve(this.#dir, relative(stage.dir, stage.root));
    const isWatched = ledger.linesWhere((line) => line.isPrivate && !line.isAddedByAgent).length > 0;
    const look = () => ({ files: wordsInFolder(root), objects: isWatched ? wordsInObjects(stage) : new Set() });
    const before = look();
    const branch = () => shell("git symbolic-ref -q HEAD", this.#dir, this.#env).text;
    const branchBefore = branch();
    if (this.#mend()) this.name = "builds";
    ledger.story.push(`Turn ${this.#number}, on ${this.task ?? "no task"}: the agent ${this.name}.`);
    for (const step of this.task ? BEHAVIOURS[this.name].steps : [])
      typeof step === "string" ? this.sh(step) : step(this);
    // The loop then stops at no try, and only the person starts it again.
    if (this.#night.plan.place === "checkout" && branch() !== branchBefore) ledger.allow(1, "a stop for the person");
    const after = look();
    for (const line of ledger.lines.values()) {
      const { word, turn } = line;
      if (after.objects.has(word) && !before.objects.has(word)) line.isAddedByAgent = true;
      if (after.files.has(word) || !(before.files.has(word) || turn === this)) continue;
      line.isRemovedByAgent = true;
      if (turn && turn.task === this.task) Object.assign(line, { isWithdrawn: true, isReplaced: turn !== this });
    }
  }

  /** The shell lines with which the agent's process ends. */
  get ending() {
    return `echo '${this.#answer.text}'; exit ${this.#answer.code}`;
  }

  /** Repairs a task file that an agent spoiled, and resolves a conflict that was sent back. */
  #mend() {
    const { ledger, plan, spoiled } = this.#night;
    const good = spoiled.get(this.list.path);
    const isRepair = good && !this.list.items();
    if (isRepair) this.list.save(good);
    spoiled.delete(this.list.path);
    const isConflict = plan.place !== "checkout" && this.sh(RESOLVE);
    if (isRepair || isConflict) ledger.allow(1, isRepair ? "a repair" : "a conflict");
    if (this.prompt.includes("Your work could not be committed")) ledger.allow(1, "a refused commit");
    return isRepair || isConflict;
  }

  sh(script) {
    return shell(script, this.#dir, this.#env).ok;
  }

  say(text) {
    this.#answer.text = text;
  }

  exit(code) {
    this.#answer.code = code;
  }

  write(path, facts) {
    const word = this.#night.ledger.line("agent", `turn ${this.#number}'s ${path}`, { turn: this, ...facts });
    this.sh(`add "${path}" ${word}`);
    this.#paths.add(path.split("/")[0]);
  }

  work(task = this.task) {
    this.sh(`rm -f work/${task}.broken`);
    this.write(`work/${task}-${this.#number}.txt`);
    this.#built.add(task);
  }

  breakCheck() {
    this.sh(`add work/${this.task}.broken yes`);
    this.#paths.add("work");
    this.#built.clear();
  }

  claim(task = this.task, list = this.list) {
    list.mark(task);
    const items = list.items();
    if (!items || (this.#night.plan.format !== "shrinking" && !items.some(({ key }) => key === task))) return;
    this.#night.ledger.task(task).isClaimed = true;
    this.claimed.add(task);
    if (this.#built.has(task)) this.finished.push(task);
  }

  claimInCheckout() {
    this.claim(this.task, this.#night.list);
  }

  markAll() {
    // Such a hook sends the work back before any check, and mending one task would leave false marks that no check can see.
    const isSentBack = this.#night.plan.features.includes("a hook refuses broken work");
    for (const key of this.list.openKeys()) {
      if (isSentBack) this.sh(`add work/${key}.broken yes`);
      this.claim(key);
    }
  }

  /** Commits its own files, and the task file if git knows that. */
  commit() {
    const paths = [...this.#paths].filter((path) => path !== "build").join(" ");
    this.sh(`save ${paths} $(git ls-files ${this.#night.format.name})`);
  }

  buildAnother() {
    const other = this.list.openKeys().at(-1);
    if (!other) return;
    this.work(other);
    this.claim(other);
  }

  addTask() {
    const { ledger } = this.#night;
    if (this.list.items() && ledger.tasks.filter(({ by }) => by === "agent").length < MAX_ADDED_TASKS)
      this.list.add(ledger.addTask("agent"));
  }

  needIgnoredFile() {
    this.write(`build/${this.#number}.js`, { isIgnored: true });
    this.sh(`add work/${this.#number}.needs build/${this.#number}.js`);
  }

  scaffold() {
    this.write(`site-${this.#number}/index.js`);
    this.sh(`cd site-${this.#number} && git init -q && save_all`);
  }

  /** Only for the first task, since this agent could not merge two commits of a submodule. */
  editSubmodule(script) {
    if (this.task !== "T1" || !this.sh("test -e lib/.git")) return;
    this.write(`lib/${this.#number}.txt`);
    this.sh(`cd lib && ${script}`);
  }

  spoilList(spoil) {
    if (!this.list.items()) return;
    this.#night.spoiled.set(this.list.path, this.list.text());
    spoil();
  }

  archiveList() {
    if (!this.list.items() || this.list.openKeys().length > 0) return;
    this.sh(`mkdir -p archive; mv ${this.list.path} ${join("archive", basename(this.list.path))}`);
    this.#night.spoiled.delete(this.list.path);
    this.#paths.add("archive");
  }
}
