import { formatCount } from "../../../loop/format.ts";
import { resultOf } from "../../words.ts";
import type { Detail, Overview, ReportIteration } from "../data.ts";
import { fill, h } from "./dom.ts";
import { marked, patternOf } from "./parts.ts";
import { hrefOf, type Route, type Tab } from "./route.ts";
import { readDetail } from "./store.ts";

const MAX_RESULTS = 200;
const AROUND_LENGTH = 90;

function textsOf({ task, verdict }: ReportIteration, detail: Detail | null): [Tab, string][] {
  const { attempts = [], moments = [], transcript = [], prompts = [], changes = null, patch = "" } = detail ?? {};
  const joined = (parts: readonly { text: string }[]): string => parts.map(({ text }) => text).join("\n");
  const steps = attempts.flatMap((attempt) => [attempt.runs, resultOf(attempt, false).reason, attempt.said]);
  return [
    ["transcript", joined(transcript)],
    ["verdict", [task?.id, task?.title, verdict?.reason, ...steps, joined(moments)].join("\n")],
    ["diff", [...(changes?.commits ?? []).map(({ message }) => message), patch].join("\n")],
    ["prompt", joined(prompts)],
  ];
}

/** The line of the first match, or as much of it as fits a row. */
function snippetOf(text: string, at: number, length: number): string {
  const before = text
    .slice(Math.max(0, at - AROUND_LENGTH / 2), at)
    .split("\n")
    .at(-1);
  return `${before}${text.slice(at, at + length + AROUND_LENGTH * 2).split("\n")[0]}`.trim();
}

/** Looks through every iteration, and shows what it finds as it goes. */
export class Search {
  readonly #status = h("span", { class: "dim", role: "status" });
  readonly #list = h("ol", { class: "hits" });
  readonly element = h(
    "section",
    { class: "card", hidden: true },
    h("header", {}, h("h2", {}, "Search"), this.#status),
    this.#list,
  );
  readonly #overview: Overview;
  #turn = 0;

  constructor(overview: Overview) {
    this.#overview = overview;
  }

  async find(find: string): Promise<void> {
    const turn = ++this.#turn;
    const { loops, shortened, bare } = this.#overview;
    const pattern = patternOf(find);
    this.element.hidden = find === "";
    fill(this.#list);
    fill(this.#status, "Searching…");
    let count = 0;
    for (const loop of find ? loops : []) {
      for (const iteration of loop.iterations) {
        const detail = await readDetail(this.#overview, loop, iteration.number);
        if (turn !== this.#turn) return;
        const found = textsOf(iteration, detail).filter(([, text]) => pattern.test(text));
        const [tab, text = ""] = found[0] ?? [];
        if (!tab || ++count > MAX_RESULTS) continue;
        const route = { loop: loop.id, iteration: iteration.number, tab, find };
        this.#list.append(
          hit(
            route,
            snippetOf(text, text.search(pattern), find.length),
            found.map(([tab]) => tab),
          ),
        );
      }
    }
    const notes = [
      count > 0 ? `Found in ${formatCount(count, "iteration")}.` : "Nothing found.",
      count > MAX_RESULTS && ` The first ${MAX_RESULTS} are listed.`,
      shortened + bare > 0 && " What the report leaves out was not searched.",
    ];
    fill(this.#status, notes);
  }
}

const hit = (route: Route, snippet: string, tabs: readonly Tab[]): HTMLElement =>
  h(
    "li",
    {},
    h(
      "a",
      { class: "found", href: hrefOf(route) },
      h("span", { class: "place" }, `${route.loop} #${route.iteration}`),
      h("code", {}, marked(snippet, route.find)),
    ),
    h(
      "span",
      { class: "where" },
      tabs.map((tab) => h("a", { href: hrefOf({ ...route, tab }) }, tab)),
    ),
  );
