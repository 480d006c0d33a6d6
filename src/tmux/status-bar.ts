import { basename } from "node:path";
import type { Agent } from "../loop/agent.ts";
import { excerpt } from "../loop/format.ts";
import type { Run } from "../store/runs.ts";
import { widthOf } from "../terminal/width.ts";
import { ACCENT, asWanted } from "./borders.ts";
import { type Command, literal } from "./command.ts";
import { OPTION, setGlobal, setPane } from "./options.ts";

type Keys = Record<string, string>;

/** What the keys do depends on who reads them. No row may be wider than the first. */
const PANE_KEYS = {
  streamed: { Enter: "steer", Esc: "interrupt", "Ctrl-C": "stop" },
  interactive: { Enter: "steer", Esc: "interrupt", "/exit": "pause" },
  plain: { Enter: "steer", "Ctrl-C": "stop" },
  sidebar: { Enter: "pane", l: "log", t: "tasks", "?": "help" },
} satisfies Record<Agent["mode"] | "sidebar", Keys>;

const BRIEF_KEYS: Keys = { "Alt-0": "sidebar", "Alt-1..9": "loops", "Alt-z": "zoom" };
const ALL_KEYS: Keys = { ...BRIEF_KEYS, q: "in the sidebar detaches" };
const TERSE_KEYS: Keys = { "Alt-0..9": "pane", "Alt-z": "zoom" };

const PROJECT_LENGTH = 30;
/** What 80 columns leave beside the terse keys. */
const SHORT_PROJECT_LENGTH = 10;

const projectName = (run: Run, length: number): string => excerpt(basename(run.project), length);

const keysFormat = (keys: Keys): string =>
  Object.entries(keys)
    .map(([key, action]) => ` #[fg=colour255 bold]${key}#[default] ${action} `)
    .join("");

const widthOfKeys = (keys: Keys): number => keysFormat(keys).replace(/#\[.*?]/g, "").length;

export const setPaneKeys = (id: string, reader: keyof typeof PANE_KEYS): Command =>
  setPane(id, OPTION.keys, asWanted(keysFormat(PANE_KEYS[reader])));

const projectFormat = (option: string): string => `#[fg=colour16 bg=${ACCENT} bold] #{${option}} #[default]`;

/** The options that hold the names. They are the user's text, so they are never written into a tmux file. */
export const statusNames = (run: Run): Command[] => [
  setGlobal(OPTION.project, literal(projectName(run, PROJECT_LENGTH))),
  setGlobal(OPTION.shortProject, literal(projectName(run, SHORT_PROJECT_LENGTH))),
  setGlobal(OPTION.run, literal(run.id)),
];

/** Each client gets the fullest bar that fits its terminal. */
export function statusBar(run: Run): Command[] {
  const project = { format: projectFormat(OPTION.project), width: widthOf(projectName(run, PROJECT_LENGTH)) + 2 };
  const withRun = { format: `${project.format} #{${OPTION.run}} `, width: project.width + run.id.length + 2 };
  const bars = [
    { name: withRun, keys: ALL_KEYS },
    { name: withRun, keys: BRIEF_KEYS },
    { name: project, keys: BRIEF_KEYS },
  ];
  const fullest = (part: (bar: (typeof bars)[number]) => string, narrowest: string): string =>
    bars.reduceRight((narrower, bar) => {
      const width = bar.name.width + widthOfKeys(PANE_KEYS.streamed) + widthOfKeys(bar.keys);
      return `#{?#{e|>=:#{client_width},${width}},${part(bar)},${narrower}}`;
    }, narrowest);

  return Object.entries({
    "status-style": "fg=colour247,bg=colour235",
    "status-left": fullest((bar) => bar.name.format, projectFormat(OPTION.shortProject)),
    "status-right": `#{?pane_dead,,#{${OPTION.keys}}}${fullest((bar) => keysFormat(bar.keys), keysFormat(TERSE_KEYS))}`,
    [OPTION.keys]: keysFormat(PANE_KEYS.streamed),
    "status-left-length": "200",
    "status-right-length": "200",
    "status-interval": "0",
    "window-status-format": "",
    "window-status-current-format": "",
    "window-status-separator": "",
  }).map(([name, value]) => setGlobal(name, value));
}
