import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";
import { scratchDir } from "../support/scratch.ts";

test("the reference page is what npm run docs writes", async () => {
  const page = join(scratchDir(), "reference.md");
  await execaNode("scripts/docs.mjs", [page]);
  expect(readFileSync("docs/reference.md", "utf8")).toBe(readFileSync(page, "utf8"));
});
