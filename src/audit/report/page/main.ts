// The script of the report's page. It runs in the reader's browser.
import "asciinema-player/dist/bundle/asciinema-player.css";
import "./base.css";
import "./sections.css";
import "./timeline.css";
import "./panel.css";
import { formatCount } from "../../../loop/format.ts";
import type { Overview } from "../data.ts";
import { h } from "./dom.ts";
import { Panel } from "./panel.ts";
import { DATE, dotted } from "./parts.ts";
import { routeOf } from "./route.ts";
import { Search } from "./search.ts";
import { figures, footnotes, lists, loopTable, needsYou, taskTable } from "./sections.ts";
import { readOverview } from "./store.ts";
import { timeline } from "./timeline.ts";

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function masthead({ title, loops, startMs, endMs }: Overview, searchBox: HTMLElement): HTMLElement {
  const runs = [...new Set(loops.map(({ run }) => run))];
  const which = runs.length > 1 ? formatCount(runs.length, "run") : `run ${runs[0]}`;
  const isLive = loops.some(({ live }) => live);
  return h(
    "header",
    { class: "masthead" },
    h(
      "div",
      {},
      h("p", { class: "brand" }, "onloop report"),
      h("h1", {}, title),
      h(
        "p",
        { class: "dim" },
        dotted(DATE.formatRange(startMs, endMs), which, isLive && "still going when this was made"),
      ),
    ),
    h(
      "div",
      { class: "tools" },
      searchBox,
      h(
        "div",
        { class: "buttons" },
        h("button", { "aria-label": "Switch between light and dark", onclick: switchTheme }, "◐"),
      ),
    ),
  );
}

function show(overview: Overview): void {
  const panel = new Panel(overview);
  const search = new Search(overview);
  const summary = h(
    "div",
    { class: "stack" },
    figures(overview),
    needsYou(overview),
    timeline(overview),
    loopTable(overview),
    taskTable(overview),
    lists(overview),
  );
  const find = (): void => {
    summary.hidden = box.value.trim() !== "";
    void search.find(box.value.trim());
  };
  const box = h("input", {
    type: "search",
    placeholder: "Search everything  ( / )",
    "aria-label": "Search",
    oninput: find,
  });
  document.title = `${overview.title} · onloop report`;
  document.body.append(
    masthead(overview, box),
    h("main", {}, search.element, summary),
    footnotes(overview),
    panel.element,
  );

  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box || panel.element.open) return;
    event.preventDefault();
    box.focus();
  });
  const ids = overview.loops.map(({ id }) => id);
  const follow = (): void => void panel.show(routeOf(location.hash, ids));
  addEventListener("hashchange", follow);
  follow();
}

void readOverview().then((overview) => overview && show(overview));
