import type { Dialect, ListedTask, PassedOver, TaskList } from "../sources/file/format/task-file.ts";
import { paint, type Style, safeForTerminal, wantsColour } from "../terminal/style.ts";
import { widthOf } from "../terminal/width.ts";
import { formatCount } from "../text/format.ts";

const BAR_CELLS = 24;
const MAX_ID_CELLS = 32;

const LOOKS: Readonly<Record<ListedTask["state"] | "next", { sign: string; style: Style }>> = {
  done: { sign: "✓", style: "good" },
  blocked: { sign: "✗", style: "bad" },
  next: { sign: "▸", style: "accent" },
  open: { sign: "○", style: "plain" },
  waiting: { sign: "·", style: "warning" },
};

/** Scripts rely on a Markdown task that is neither done nor blocked being `open`, so only `waitsFor` says that it waits. */
export function tasksJson({ tasks, ready, passedOver }: TaskList, { format }: Dialect): unknown {
  const rest = passedOver();
  return {
    tasks: tasks.map(({ id, title, state, waitsFor }) =>
      state === "waiting" && format === "markdown" ? { id, title, state: "open", waitsFor } : { id, title, state },
    ),
    next: ready[0]?.id ?? null,
    ...(rest.length > 0 && { passedOver: rest }),
  };
}

export function tasksTable(list: TaskList, file: string, columns: number): string {
  const { tasks, ready, branchName } = list;
  const rest = list.passedOver();
  const facts = [formatCount(tasks.length, "task"), ...(branchName ? [`branch ${branchName}`] : [])];
  const idCells = tasks.reduce((most, { id }) => Math.min(MAX_ID_CELLS, Math.max(most, widthOf(id))), 0);
  const row = (task: ListedTask): string => {
    const state = task === ready[0] ? "next" : task.state;
    const { sign, style } = LOOKS[state];
    const label = `${sign} ${state.padEnd(7)}`;
    const id = cut(task.id, idCells);
    const text = `${id}${" ".repeat(idCells - widthOf(id))}  ${task.title}${waitsForNote(task)}`;
    const emphasis = state === "next" ? "bold" : state === "done" ? "dim" : "plain";
    return `${colour(style, label)}  ${colour(emphasis, cut(text, columns - label.length - 2))}`;
  };
  return [
    `${colour("bold", safeForTerminal(file))}  ${colour("dim", safeForTerminal(facts.join(" · ")))}`,
    ...(tasks.length > 0 ? [tasks.map(row).join("\n")] : []),
    ...(rest.length > 0 ? [["Passed over:", ...rest.map((part) => restRow(part, columns))].join("\n")] : []),
    [...(tasks.length > 0 ? [progressBar(tasks)] : []), ...nextTaskLines(list, columns)].join("\n"),
  ].join("\n\n");
}

const colour = (style: Style, text: string): string => (wantsColour() ? paint(style, text) : text);

const waitsForNote = ({ state, waitsFor }: ListedTask): string =>
  state === "waiting" ? ` (after ${waitsFor.join(", ")})` : "";

function restRow({ line, what, looksOpen }: PassedOver, columns: number): string {
  const text = `  line ${line}: ${looksOpen ? "looks like open work: " : ""}${safeForTerminal(what)}`;
  return colour(looksOpen ? "warning" : "dim", cut(text, columns));
}

function cut(text: string, cells: number): string {
  if (widthOf(text) <= cells) return text;
  let start = "";
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    if (widthOf(start + segment) >= cells) break;
    start += segment;
  }
  return `${start}…`;
}

function progressBar(tasks: readonly ListedTask[]): string {
  const count = (state: string): number => tasks.filter((task) => task.state === state).length;
  const cells = (state: string): number => Math.floor((count(state) / tasks.length) * BAR_CELLS);
  const hasRest = count("open") + count("waiting") > 0;
  const done = cells("done");
  const blocked = hasRest ? cells("blocked") : BAR_CELLS - done;
  const bar = [
    colour("good", "━".repeat(done)),
    colour("bad", "━".repeat(blocked)),
    colour("dim", "─".repeat(BAR_CELLS - done - blocked)),
  ];
  const counts = ["done", "blocked", "open", "waiting"].filter(count).map((state) => `${count(state)} ${state}`);
  return `${bar.join("")}  ${counts.join(" · ")}`;
}

function nextTaskLines({ tasks, ready: [next], howToMark }: TaskList, columns: number): string[] {
  if (next)
    return [
      cut(`Next: ${next.id} ${next.title}`, columns),
      colour("dim", `To mark it done: ${safeForTerminal(howToMark(next))}.`),
    ];
  return [
    tasks.every(({ state }) => state === "done")
      ? "All done."
      : "Only blocked work is left. onloop retry TASK reopens a task.",
  ];
}
