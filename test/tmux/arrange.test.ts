import { expect, test } from "vitest";
import { openPanes } from "../../src/tmux/panes.ts";
import { LARGE, SMALL } from "../support/terminal.ts";
import { attachTerminal, echoLoops, startRun } from "./fixtures.ts";

const GRID = ["onloop", ...echoLoops(6).map((loop) => loop.name)];

const spread = (numbers: number[]) => Math.max(...numbers) - Math.min(...numbers);

test("the grid is even again after a burst of resizes", async () => {
  const { socket, visible, names, ask } = await startRun();
  const terminal = await attachTerminal(socket, LARGE);
  for (const columns of [190, 70, 230, 12, 140, 251]) terminal.resize({ columns, rows: Math.round(columns / 4) });
  await expect
    .poll(() => {
      const [sidebar, ...cells] = visible();
      const isEven = spread(cells.map((cell) => cell.columns)) <= 1 && spread(cells.map((cell) => cell.rows)) <= 1;
      return { window: ask("#{window_width}"), sidebar: sidebar?.columns, isEven, names: names() };
    })
    .toEqual({ window: "251", sidebar: 36, isEven: true, names: GRID });
});

test("a small terminal shows one loop, and the grid returns with its order, focus and zoom", async () => {
  const { socket, names, visible, focused } = await startRun();
  const terminal = await attachTerminal(socket, LARGE);
  terminal.press("M-4");
  await expect.poll(focused).toBe("loop-4");
  terminal.resize(SMALL);
  await expect.poll(visible).toMatchObject([{ columns: 28 }, { name: "loop-4", columns: 51 }]);
  expect(focused()).toBe("loop-4");

  terminal.press("M-z", "M-2");
  await expect.poll(focused).toBe("loop-2 zoomed");
  terminal.resize(LARGE);
  await expect.poll(names).toEqual(GRID);
  expect(focused()).toBe("loop-2 zoomed");
  terminal.resize(SMALL);
  await expect.poll(names).toEqual(["onloop", "loop-2"]);
  expect(focused()).toBe("loop-2 zoomed");
});

test("attaching arranges the panes for that terminal", async () => {
  const { socket, names } = await startRun({ size: SMALL });
  await attachTerminal(socket, LARGE);
  await expect.poll(names).toEqual(GRID);
});

test("a pane that the person splits gets a cell and a key, and goes when its shell ends", async () => {
  const { run, socket, visible, names, text } = await startRun();
  const terminal = await attachTerminal(socket, LARGE);
  terminal.press("C-b", "%");
  await expect.poll(names).toEqual([...GRID, ""]);
  const id = visible().at(-1)?.id ?? "";

  terminal.press("M-1");
  terminal.resize(SMALL);
  await expect.poll(names).toEqual(["onloop", "loop-1"]);
  terminal.press("M-7", "pwd", "Enter");
  await expect.poll(() => text(id)).toContain(run.project);
  terminal.press("exit", "Enter");
  await expect.poll(names).toEqual(["onloop", "loop-1"]);
});

test("a window that the person opens is left alone", async () => {
  const { socket, tmux, ask, names } = await startRun();
  const terminal = await attachTerminal(socket, LARGE);
  const id = tmux("new-window", "-P", "-F", "#{pane_id}");
  terminal.resize(SMALL);
  await expect.poll(() => ask("#{window_width}")).toBe("80");
  terminal.press("M-3");
  await expect.poll(names).toEqual(["onloop", "loop-3"]);
  expect(ask("#{window_panes} #{window_width}", id)).toBe("1 80");
});

test("tmux's own way to a parked loop brings it beside the sidebar", async () => {
  const { tmux, ids, names } = await startRun({ size: SMALL });
  tmux("select-window", "-t", ids[2] ?? "");
  await expect.poll(names).toEqual(["onloop", "loop-3"]);
});

test("a sidebar that is closed comes back", async () => {
  const { tmux, names } = await startRun();
  tmux("kill-pane", "-t", "%0");
  await expect.poll(names).toEqual(GRID);
});

test("parked loops are shown again when the sidebar's window is closed", async () => {
  const { tmux, names } = await startRun({ size: SMALL });
  tmux("kill-window", "-t", "%0");
  await expect.poll(names).toEqual(["onloop", "loop-2"]);
});

test("panes whose programs have ended are parked, shown and brought back like the others", async () => {
  const { run, socket, tmux, names } = await startRun({ loops: 0 });
  await openPanes(
    run,
    echoLoops(6).map(({ name }) => ({ name, argv: ["echo", name, "is done"] })),
  );
  await expect.poll(() => tmux("list-panes", "-F", "#{pane_dead}").match(/1/g)).toHaveLength(6);
  const terminal = await attachTerminal(socket, LARGE);
  terminal.resize(SMALL);
  await expect.poll(names).toEqual(["onloop", "loop-1"]);
  terminal.press("M-5");
  await expect.poll(names).toEqual(["onloop", "loop-5"]);
  terminal.resize(LARGE);
  await expect.poll(names).toEqual(GRID);
});
