import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import fc from "fast-check";
import { expect, test } from "vitest";
import { renderTail, TextRenderer } from "../../src/terminal/to-text.ts";
import { scratchDir } from "../support/scratch.ts";

const size = { columns: 20, rows: 5 };

async function render(chunks: Iterable<string>) {
  const renderer = new TextRenderer(size);
  let text = "";
  for (const chunk of chunks) text += await renderer.write(chunk);
  return text + renderer.end();
}

const numbered = (count: number, end: string) => Array.from({ length: count }, (_, n) => `line ${n}${end}`).join("");

const cases: [string, string, string][] = [
  ["colours are dropped", "\x1b[1;31mred\x1b[m\x1b[K\tand\x1b(B plain\r\n", "red\tand plain\n"],
  ["titles and links leave only their text", "\x1b]0;a title\x07\x1b]8;;http://a\x1b\\link\x1b]8;;\x1b\\", "link\n"],
  ["a progress line gives its last state", "10%\r50%\r100%\r\nok\r\n", "100%\nok\n"],
  ["a cursor move is a space", "ALL\x1b[1CDONE", "ALL DONE\n"],
  ["a backspace overwrites", "DONX\bE", "DONE\n"],
  ["a redraw reaches lines that were plain", "a\r\nb 1\r\nc 1\r\n\x1b[2A\x1b[Jb 2\r\nc 2\r\n", "a\nb 2\nc 2\n"],
  ["soft wraps are joined", `\r${"word ".repeat(40)}end\r\n`, `${"word ".repeat(40)}end\n`],
  ["wide characters wrap without a gap", `\ra${"漢".repeat(30)}😀\r\n`, `a${"漢".repeat(30)}😀\n`],
  ["a clear loses nothing", "before\r\n\x1b[H\x1b[2J\x1b[3Jafter\x1b[H\x1b[Jlast", "before\nafter\nlast\n"],
  ["dropping the scrollback loses nothing", `\r${numbered(9, "\r\n")}\x1b[3J`, numbered(9, "\n")],
  ["a scrolling region repeats nothing", `${numbered(7, "\r\n")}\x1b[4;5r\x1b[5H\n\n`, numbered(6, "\n")],
  ["an alternate screen is kept", "a\r\n\x1b[?1049h\x1b[1;3Hinside\x1b[?1049lb\r\n", "a\n  inside\nb\n"],
  ["identical redraws appear once", `\x1b[2J\x1b[H${numbered(9, "\r\n")}`.repeat(9), numbered(9, "\n")],
  ["a redraw that differs is whole", "\x1b[2Ja\r\nPASS\x1b[2Jb\r\nPASS\x1b[2Jb", "a\nPASS\nb\nPASS\nb\n"],
  ["lines that a program repeats are kept", "same\r\nsame\r\n\r\nsame\r\r\n", "same\nsame\n\nsame\n"],
  ["text goes on after a progress line", `1%\r2%\r\n${numbered(3000, "\r\n")}x\ry`, `2%\n${numbered(3000, "\n")}y\n`],
];

test.each(cases)("%s, wherever the output is cut", async (_, output, text) => {
  expect(await render([output])).toBe(text);
  expect(await render(output.split(""))).toBe(text);
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(output.length), { maxLength: 6 }), async (cuts) => {
      const edges = [0, ...cuts.sort((a, b) => a - b)];
      expect(await render(edges.map((from, index) => output.slice(from, edges[index + 1])))).toBe(text);
    }),
    { numRuns: 20 },
  );
});

test("no output leaves an escape or a control character in the text", async () => {
  const piece = fc.constantFrom(..."\x1b\x1b\x1b[[]P;?19mHJKAc\\\r\n\b\x07\x00\x9b\x7f é漢");
  await fc.assert(
    fc.asyncProperty(fc.array(fc.string({ unit: piece, maxLength: 30 })), async (chunks) => {
      expect(await render(chunks)).not.toMatch(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/);
    }),
  );
});

test("a waiting reader gets each line at once, and again only if it changed", async () => {
  const renderer = new TextRenderer(size);
  const next = async (output: string) => (await renderer.write(output)) + renderer.catchUp();
  expect(await next("one\r\ntwo 1%\r\nthr")).toBe("one\ntwo 1%\n");
  expect(await next("ee\r\n")).toBe("three\n");
  expect(await next("\x1b[2Atwo 99%\r\n\r\n")).toBe("");
  expect(renderer.end()).toBe("two 99%\n");
});

test("catching up never repeats or loses plain text", async () => {
  const line = fc.string({ unit: fc.constantFrom("a", "b", "c"), maxLength: 300, size: "max" });
  await fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 30 }), fc.integer({ min: 1, max: 200 }), async (lines, step) => {
      const renderer = new TextRenderer(size);
      const output = lines.map((text) => `${text}\n`).join("");
      let text = "";
      for (let at = 0; at < output.length; at += step) {
        text += (await renderer.write(output.slice(at, at + step))) + renderer.catchUp();
      }
      expect(text + renderer.end()).toBe(output);
    }),
  );
});

test("making the terminal narrower loses nothing", async () => {
  const renderer = new TextRenderer(size);
  const before = await renderer.write("\rfirst line is long\r\nsecond is long too");
  const during = await renderer.resize({ columns: 6, rows: 0 });
  expect(before + during + renderer.end()).toBe("first line is long\nsecond is long too\n");
});

test("a tail is the last whole lines, without blank ones at the end", async () => {
  const lines = await renderTail(`${numbered(50_000, "\x1b[0m\r\n")}DONE  \r\n\r\n \r\n`, size);
  expect(lines.slice(-2)).toEqual(["line 49999", "DONE"]);
  expect(lines[0]).toMatch(/^line \d{5}$/);
  expect(await renderTail("\r\n", size)).toEqual([]);
});

/** Runs a script in a process of its own, with the emulator in a chunk that leaves a mark when it is loaded. */
async function runAlone(script: string) {
  const dir = scratchDir();
  await build({
    stdin: {
      contents: `import { renderTail, TextRenderer } from "./src/terminal/to-text.ts"; ${script}`,
      resolveDir: process.cwd(),
    },
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    outdir: dir,
    outExtension: { ".js": ".mjs" },
    plugins: [
      {
        name: "mark",
        setup: ({ onLoad }) =>
          onLoad({ filter: /emulator\.ts$/ }, ({ path }) => ({
            contents: `globalThis.emulated = true; ${readFileSync(path, "utf8")}`,
            loader: "ts",
          })),
      },
    ],
  });
  return JSON.parse(execFileSync(process.execPath, [join(dir, "stdin.mjs")], { encoding: "utf8" }));
}

test("the emulator is loaded only when the cursor moves", async () => {
  const loaded = await runAlone(String.raw`
    const after = async (output) => (await renderTail(output, { columns: 80, rows: 24 }), !!globalThis.emulated);
    console.log(JSON.stringify([await after("\x1b[32mok\x1b[0m\tdone\r\n"), await after("1%\r2%")]));`);
  expect(loaded).toEqual([false, true]);
});

test("memory stays flat over 500 MB, a fifth of it one line", async () => {
  const { length, peakMb } = await runAlone(String.raw`
    const renderer = new TextRenderer({ columns: 120, rows: 40 });
    let length = (await renderer.write("1%\r2%\r\n")).length;
    const lines = ("x".repeat(98) + "\r\n").repeat(500);
    for (let n = 0; n < 10000; n++) length += (await renderer.write(n < 8000 ? lines : "y".repeat(50000))).length;
    length += renderer.end().length;
    console.log(JSON.stringify({ length, peakMb: process.resourceUsage().maxRSS / 1024 }));`);
  expect(length).toBe(3 + 8000 * 500 * 99 + 100_000_000 + 1);
  expect(peakMb).toBeLessThan(150);
});
