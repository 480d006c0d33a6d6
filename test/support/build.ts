import { execFileSync } from "node:child_process";

/** Tests run the built programs, as users do. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
}
