import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { findProgram } from "../../scripts/set-up/programs.mjs";

export async function reportOf(project, ...args) {
  const path = join(project.home, "report.html");
  const { stdout, stderr } = await project.onloop(["report", "-o", path, ...args]);
  expect(stdout, stderr).toContain(`Wrote ${path}`);
  return path;
}

/** All the data in a report, by the id of its element. */
export const unpack = (html: string) =>
  Object.fromEntries(
    [...html.matchAll(/<script type="application\/gzip" id="([\w-]+)">([^<]*)/g)].map(([, id, base64]) => [
      id,
      JSON.parse(String(gunzipSync(Buffer.from(base64, "base64")))),
    ]),
  );

/** Opens a report in Chromium. The test fails if the page asks for anything, shows a dialog or has an error. */
export async function openReport(path: string, options = {}) {
  const browser = await chromium.launch({ executablePath: findProgram("chromium") });
  const page = await browser.newPage(options);
  const url = pathToFileURL(path).href;
  const faults: string[] = [];
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  const sees = (selector: string, text: string | RegExp) =>
    expect.poll(() => page.locator(selector).innerText()).toMatch(text);
  return { page, url, sees };
}
