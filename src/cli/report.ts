import { createWriteStream, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { htmlOf } from "../audit/report/html.ts";
import { markdownOf } from "../audit/report/markdown.ts";
import { savePieces } from "../audit/save.ts";
import type { Summary } from "../audit/summary.ts";
import { formatBytes } from "../audit/words.ts";
import * as is from "../plan/values.ts";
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

/** A device or a FIFO is written to, and never replaced. */
const save = (path: string, pieces: AsyncIterable<string> | string[]): Promise<void> =>
  statSync(path, { throwIfNoEntry: false })?.isFile() === false
    ? pipeline(pieces, createWriteStream(path))
    : savePieces(path, pieces);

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
