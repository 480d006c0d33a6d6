// npm run picture. Runs `onloop demo`, steers one of its loops, and photographs its report as docs/report.png.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { execa } from "execa";
import { chromium } from "playwright-core";
import { findProgram } from "./set-up/programs.mjs";

const ONLOOP = fileURLToPath(new URL("../dist/onloop.js", import.meta.url));
const PICTURE = process.argv[2] ?? fileURLToPath(new URL("../docs/report.png", import.meta.url));
const WIDTH = 1100;

const home = mkdtempSync(join(tmpdir(), "onloop-picture-"));
const cwd = join(home, "notes-api");
const env = { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8" };
const onloop = (...args) => execa(process.execPath, [ONLOOP, ...args], { cwd, env, extendEnv: false, reject: false });
const report = join(home, "report.html");

mkdirSync(cwd);
const browser = await chromium.launch({ executablePath: findProgram("chromium") });
try {
  await onloop("demo", "--detach");
  await onloop("wait", "fixer");
  await onloop("send", "tests", "leave the fixtures alone");
  await onloop("wait", "upgrade");
  await onloop("wait", "stories");
  await onloop("report", "-o", report);
  const page = await browser.newPage({ viewport: { width: WIDTH, height: 1400 }, deviceScaleFactor: 1.5 });
  await page.goto(pathToFileURL(report).href);
  const { y, height } = await page.getByRole("region", { name: "Timeline" }).boundingBox();
  await page.screenshot({ path: PICTURE, clip: { x: 0, y: 0, width: WIDTH, height: y + height + 14 } });
} finally {
  await browser.close();
  await onloop("down", "--all");
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
