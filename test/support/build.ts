import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { linkTools } from "./tools.mjs";

/** Tests run the built programs, as users do. */
export default function setUp() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
  const tools = linkTools(mkdtempSync(join(tmpdir(), "onloop-tools-")));
  process.env.TEST_TOOLS = tools;
  return () => rmSync(tools, { recursive: true });
}
