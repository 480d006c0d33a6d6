import { expect } from "vitest";
import type { Script } from "./model-server.ts";
import { setUpOnloop } from "./onloop.ts";

/** A user who has run Claude Code's own screen before, in this project unless it is not `trusted`. */
export async function setUpInteractive(script: Script, { variables = {}, trusted = true, settings = {} } = {}) {
  const all = await setUpOnloop(script, variables);
  const { project, status, openPane } = all;
  const state = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: ["dummy"], rejected: [] },
    projects: { [project.dir]: { hasTrustDialogAccepted: trusted } },
  };
  project.write("../home/.claude.json", JSON.stringify(state));
  project.run("mkdir", "../home/.claude");
  project.write("../home/.claude/settings.json", JSON.stringify(settings));
  return {
    ...all,
    openPane: (...words: string[]) => openPane(...words, "--interactive"),
    needsYou: (reason: string) =>
      expect.poll(status).toMatchObject({ state: "needs-you", reason: expect.stringContaining(reason) }),
  };
}
