import { isUtf8 } from "node:buffer";
import type { Agent, Checkup, Provider, Session } from "../../loop/agent.ts";
import { InputError } from "../../loop/input-error.ts";
import { findProgram } from "../../process/programs.ts";
import { findAccount, NO_LOGIN } from "./account.ts";
import { passedValue } from "./agent-args.ts";
import { checkInteractive, checkSettings, commandLine } from "./command-line.ts";
import { describePermissions } from "./permissions.ts";
import { startSession } from "./session.ts";
import { readUserSettings } from "./user-settings.ts";

const INSTALL = "npm install -g @anthropic-ai/claude-code";

export const claude: Provider = {
  name: "claude",
  markers: [
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_NOTES_DIR",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
    "CLAUDE_EFFORT",
    "CLAUDE_PID",
  ],

  checkup: {
    install: INSTALL,
    testedVersion: "2.1.358",
    findLogin(env, workdir): ReturnType<Checkup["findLogin"]> {
      const { payer } = findAccount(readUserSettings(workdir, env));
      return payer === NO_LOGIN ? { fix: "Run claude auth login, or set ANTHROPIC_API_KEY." } : { payer };
    },
  },

  configure(settings, env): Agent {
    const program = findProgram(settings.command ?? "claude", env.PATH, settings.workdir);
    if (!program) {
      throw new InputError(
        settings.command
          ? `--command: "${settings.command}" is not a program that can be run. Check it, or install Claude Code: ${INSTALL}`
          : `Claude Code is not installed: there is no "claude" on the PATH. Install it: ${INSTALL}`,
      );
    }
    const user = readUserSettings(settings.workdir, env);
    checkSettings(settings, user.env);
    if (settings.interactive) checkInteractive(settings, user);
    const { payer, id } = findAccount(user);
    const model = passedValue(settings, "--model") ?? settings.model ?? user.model ?? "Claude Code's default";
    return {
      mode: settings.interactive ? "interactive" : "streamed",
      about: { name: "Claude Code", model, permissions: describePermissions(settings), payer },
      argv: commandLine(program, settings, { systemPromptFile: "<system prompt>", conversation: null }),
      reportsUsage: true,
      reportsWindows: true,
      account: id,
      checkPrompt,
      start: (launch): Session => startSession(program, settings, user, launch),
    };
  },
};

function checkPrompt(prompt: Buffer): void {
  if (isUtf8(prompt)) return;
  throw new InputError("The prompt is not UTF-8 text, which Claude Code needs. Convert it, for example with iconv.");
}
