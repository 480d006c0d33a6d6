import { createWriteStream, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { htmlOf } from "../audit/report/html.ts";
import { markdownOf } from "../audit/report/markdown.ts";
import type { Summary } from "../audit/summary.ts";
import { formatBytes } from "../audit/words.ts";
import * as is from "../plan/values.ts";
import { deleteOwn } from "../process/own-files.ts";
import { harmless } from "../terminal/style.ts";
import { command, MANY } from "./command.ts";
import { print } from "./print.ts";
import { printStream } from "./print-stream.ts";
import { ProgressLine } from "./progress.ts";
import { scopeFlags, summaryOf } from "./scope.ts";

const STDOUT = "-";

const output: is.Kind<string> = {
  placeholder: "FILE",
  parse: (raw, origin) => (raw === STDOUT || raw === "/dev/stdout" ? STDOUT : is.outputFile.parse(raw, origin)),
};

/** Not in the project, where a running agent would commit it. */
const defaultPath = ({ loops }: Summary): string => join(loops[0]?.dir ?? "", "../../report.html");

/** An earlier report stays until the new one is whole. A device or a FIFO is written to, and never replaced. */
async function save(path: string, pieces: AsyncIterable<string> | string[]): Promise<void> {
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) return pipeline(pieces, createWriteStream(path));
  const draft = `${path}.${process.pid}.part`;
  try {
    await pipeline(pieces, createWriteStream(draft));
    renameSync(draft, path);
  } finally {
    deleteOwn(draft);
  }
}

export default command({
  usage: "[LOOP…] [-o FILE] [--format html|md]",
  example: "onloop report --since 12h -o night.html",
  words: [0, MANY],
  flags: {
    output: {
      kind: output,
      alias: "o",
      help: "The file, or - for stdout. Without it HTML goes beside the records, and Markdown to stdout",
    },
    format: {
      kind: is.choice(["html", "md"]),
      help: "Markdown is the summary alone. A file named *.md gets it unasked",
      default: "html",
    },
    ...scopeFlags,
  },
  async run({ words, flags }): Promise<undefined> {
    const summary = await summaryOf(words, flags);
    const { format = flags.output?.endsWith(".md") ? "md" : "html" } = flags;
    const { output: path = format === "md" ? STDOUT : defaultPath(summary) } = flags;
    const progress = new ProgressLine();
    const pieces =
      format === "md"
        ? [markdownOf(summary)]
        : htmlOf(summary, (done, total) => progress.show("Packing iterations", done, total));
    await (path === STDOUT ? printStream(pieces) : save(path, pieces)).finally(() => progress.clear());
    if (path !== STDOUT) print(`Wrote ${harmless(path)} (${formatBytes(statSync(path).size)}).`);
  },
});
