// Runs each way to install that the README and the manual give, with no compiler, and then uses what it installed.
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { findProgram } from "../../src/process/programs.ts";
import { COMPLETE, newProject } from "../support/project.ts";
import { scratchDir } from "../support/scratch.ts";
import { paneAt } from "../support/terminal.ts";

vi.setConfig({ testTimeout: 600_000 });

const pages = ["README.md", "docs/install.md"].map((page) => readFileSync(page, "utf8")).join("\n");
const WAYS = [...pages.matchAll(/```sh\n# (.*)\n(npm [^`]*)```/g)].map(([, title, script]) => ({ title, script }));

/** A clone with nothing built or installed in it. */
function newClone(home: string) {
  const clone = newProject({ name: "clone", home });
  cpSync(".", clone.dir, { recursive: true, filter: (path) => !/^(\.git|dist|node_modules)$/.test(basename(path)) });
  clone.git("add", "-A");
  clone.git("commit", "-qm", "Add everything");
  return clone.dir;
}

/** npm keeps the person's registry and cache, but none of what `npm run` has said about this package. */
function npmEnvironment(home: string) {
  const bin = join(home, "npm-bin");
  mkdirSync(bin);
  for (const name of ["npm", "npx"]) symlinkSync(findProgram(name, process.env.PATH, "/"), join(bin, name));
  const own = Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_.*prefix)/i.test(name));
  const PATH = `${bin}:${process.env.TEST_TOOLS}`;
  for (const name of ["cc", "gcc", "g++", "make", "python3"]) expect(findProgram(name, PATH, "/")).toBeNull();
  const settings = { npm_config_prefix: join(home, "prefix"), npm_config_audit: "false" };
  return { ...Object.fromEntries(own), PATH, ...settings };
}

test("the README and the manual give four ways", () => expect(WAYS).toHaveLength(4));

// Both ways from a tarball build in the clone, so the second finds the packages that the first has installed there.
test.each(["git", "a tarball"])("from %s, each way runs init, a loop, a report and the demo", async (origin) => {
  const ways = WAYS.filter(({ title }) => title.endsWith(`from ${origin}`));
  const installs = ways.map(({ script }) => ({ script, project: newProject() }));
  expect(installs).toHaveLength(2);
  const clone = newClone(scratchDir());
  for (const { script, project } of installs) {
    const npm = { env: npmEnvironment(project.home), extendEnv: false };
    project.write("package.json", "{}");
    await execa("sh", ["-ec", script.replaceAll("/path/to/onloop", clone)], { ...npm, cwd: project.dir });
  }
  rmSync(clone, { recursive: true });
  for (const { script, project } of installs) await useInstalled(project, script.includes("--global"));
});

async function useInstalled(project, isGlobal: boolean) {
  const { home } = project;
  const bin = isGlobal ? join(home, "prefix/bin") : join(project.dir, "node_modules/.bin");
  const env = { ...project.env, PATH: `${bin}:${project.env.PATH}`, JUGGLE_PROMPTS: join(home, "library") };
  const onloop = async (...args: string[]) =>
    (await execa("onloop", args, { cwd: project.dir, env, extendEnv: false, stdin: "ignore" })).stdout;
  onTestFinished(() => onloop("down", "--all").then(() => {}));

  expect(await onloop("--version")).toBe(manifest.version);
  await onloop("init", "build-review");
  for (const path of ["onloop.toml", "onloop.schema.json", "pipelines/build-review.toml", "prompts/build.md"])
    expect(existsSync(join(project.dir, path)), path).toBe(true);

  // An alias is looked up with the one library that is neither bundled nor loaded at the start.
  project.write("../library/long-name.md", "---\naliases: [short]\n---\nFrom the library");
  await onloop("loop", "@short", "--agent-cmd", project.agent(`cat > ../got; echo '${COMPLETE}'`), "-n", "1");
  expect(project.read("../got")).toBe("From the library");
  expect(await onloop("report")).toContain("report.html");

  expect(await onloop("demo", "--detach")).toContain("  onloop attach");
  const { pane } = await project.until({ step: "agent" }, "tests");
  await paneAt(pane).sees("Read ");
  await paneAt({ socket: pane.socket, id: "%0" }).sees("stories");
  await onloop("down", "--all");
}
