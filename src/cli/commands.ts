import type { Command } from "./command.ts";

export interface Listing {
  summary: string;
  /** Each command is loaded only when it is run. */
  load(): Promise<{ default: Command }>;
}

export const COMMANDS: Readonly<Record<string, Listing>> = {
  demo: { summary: "Six scripted loops on a scratch project; needs no account", load: () => import("./demo.ts") },
  up: { summary: "Start a layout in tmux and attach", load: () => import("./up.ts") },
  loop: { summary: "Run one loop, here or in a pane", load: () => import("./loop.ts") },
  queue: { summary: "Run one loop that waits for work", load: () => import("./queue.ts") },
  pipeline: { summary: "Run one loop whose steps come from a TOML file", load: () => import("./pipeline.ts") },
  init: { summary: "Copy a built-in layout and its prompts here, for editing", load: () => import("./init.ts") },
  attach: { summary: "Join the project's run", load: () => import("./attach.ts") },
  down: { summary: "Stop the run's loops now and close it; the logs stay", load: () => import("./down.ts") },
  sidebar: { summary: "Show the sidebar on its own", load: () => import("./sidebar.ts") },
  status: { summary: "Show where each loop stands", load: () => import("./status.ts") },
  wait: { summary: "Wait for loops to end, and exit with the code of the worst", load: () => import("./wait.ts") },
  send: { summary: "Send a message to a loop's agent", load: () => import("./send.ts") },
  trigger: { summary: "Queue one task for a loop, from any folder", load: () => import("./trigger.ts") },
  pause: { summary: "Pause after the current iteration", load: () => import("./pause.ts") },
  resume: { summary: "Carry on a paused, waiting, interrupted or ended loop", load: () => import("./resume.ts") },
  skip: { summary: "End the current attempt or wait, and go on", load: () => import("./skip.ts") },
  stop: { summary: "Stop after the current iteration, or now", load: () => import("./stop.ts") },
  tasks: { summary: "Show how a task file is read, and what comes next", load: () => import("./tasks.ts") },
  retry: { summary: "Reopen a task that was set aside", load: () => import("./retry.ts") },
  land: { summary: "Merge the branch on which a loop's work waits", load: () => import("./land.ts") },
  prs: { summary: "Show your pull request that needs attention", load: () => import("./prs.ts") },
  runs: { summary: "List past and present runs, and the disk that they use", load: () => import("./runs.ts") },
  show: { summary: "Sum up what the loops did, or show one's timeline", load: () => import("./show.ts") },
  logs: { summary: "Print a loop's log as plain text", load: () => import("./logs.ts") },
  diff: { summary: "Print an iteration's commits and diff", load: () => import("./diff.ts") },
  search: { summary: "Search the logs of all of the project's runs", load: () => import("./search.ts") },
  replay: { summary: "Play an iteration back in this terminal", load: () => import("./replay.ts") },
  report: { summary: "Write a report to share: one HTML file, or Markdown", load: () => import("./report.ts") },
  prune: { summary: "Delete the records of old runs", load: () => import("./prune.ts") },
  doctor: { summary: "Check this machine and its agents, and say how to fix them", load: () => import("./doctor.ts") },
};
