import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { packagePath } from "../../process/programs.ts";
import { passOver } from "../../store/damage.ts";
import { lookAt } from "../../store/liveness.ts";
import { openLoop } from "../../store/runs.ts";
import { toldWith } from "../attempts.ts";
import { type Diff, readDiff } from "../diff.ts";
import { selectEach } from "../selection.ts";
import type { Summary } from "../summary.ts";
import type { Progress } from "../texts.ts";
import { detailId } from "./data.ts";
import { detailOf } from "./detail.ts";
import { Masker } from "./masker.ts";
import { overviewOf } from "./overview.ts";

/** Characters of detail in all. Packed, that makes a file that can still be sent by mail. */
const ROOM = 48e6;
const MAX_ITERATION_ROOM = 3e6;
/** Earlier iterations keep their place in the timeline and their verdict. */
const MAX_DETAILED = 2000;

/** As base64, nobody's text can be taken for markup, and the browser need not parse it until it is wanted. */
const packed = (id: string, json: string): string =>
  `<script type="application/gzip" id="${id}">${gzipSync(json).toString("base64")}</script>\n`;

/** The report as one page, in pieces. */
export async function* htmlOf(summary: Summary, progress: Progress): AsyncGenerator<string> {
  const masker = new Masker(summary.loops.map(({ dir }) => dir));
  const script = readFileSync(packagePath("dist/report-page.js"), "utf8");
  yield headOf(script);

  const all = summary.loops.flatMap(({ iterations }) => iterations);
  const detailed = new Set(all.toSorted((a, b) => a.startMs - b.startMs).slice(-MAX_DETAILED));
  let done = 0;
  let shortened = 0;
  let room = ROOM;
  for (const [index, { dir, iterations }] of summary.loops.entries()) {
    const sighting = await lookAt(openLoop(dir));
    const entries = selectEach(dir);
    for (const iteration of iterations.filter((each) => detailed.has(each))) {
      progress(done, detailed.size);
      const { number } = iteration;
      const diff = (): Promise<Diff | null> =>
        readDiff(sighting, number).catch((error) => passOver(sighting.loop.run.id, error));
      const share = Math.min(MAX_ITERATION_ROOM, Math.max(room / (detailed.size - done++), ROOM / MAX_DETAILED));
      const detail = await detailOf(
        { loopDir: dir, iteration, entries: entries.get(toldWith(number)) ?? [], diff },
        share,
        masker,
      );
      const json = JSON.stringify(detail);
      room -= json.length;
      if (Object.values(detail.gaps).flat().length > 0) shortened++;
      yield packed(detailId(index, number), json);
    }
  }
  yield packed("overview", JSON.stringify({ ...overviewOf(summary, masker), shortened, bare: all.length - done }));
  yield `<script>${script}</script>\n</body>\n</html>\n`;
}

/** The policy lets the page's own script run, with the player's WebAssembly, and lets nothing be fetched. */
const headOf = (script: string): string => `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-${createHash("sha256").update(script).digest("base64")}' 'wasm-unsafe-eval'">
<title>onloop report</title>
<link rel="icon" href="data:,">
<style>${readFileSync(packagePath("dist/report-page.css"), "utf8")}</style>
</head>
<body>
<noscript>This report needs JavaScript. It fetches nothing.</noscript>
`;
