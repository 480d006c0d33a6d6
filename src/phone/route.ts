// The poller hands each answer to a process of its own, so that a slow answer delays no other, and goes on if the
// poller dies.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ownProgram } from "../process/programs.ts";
import { botVariablesIn } from "../services/telegram/bot.ts";
import { isWithdrawn, runDirOf, type StoredOffer, stateFolderOf } from "../store/offers.ts";
import { acknowledgePress, replyInChat } from "./chat.ts";
import type { AnswerJob } from "./job.ts";
import type { KnownLoops } from "./known-loops.ts";
import type { ChatInput } from "./updates.ts";

const HELP = "Press a button on an alert, or reply to an alert in words to steer its loop. /status sums up your runs.";
/** A reply can come before the sender of an alert has stored the id of that message. */
const MESSAGE_ID_WAIT_MS = 3000;
/** The longest that one answer keeps the next waiting, so that they are carried out in their order. */
const MAX_ORDER_WAIT_MS = 10_000;
const MAX_STATUS_RUNS = 5;
/** Telegram makes such a word a link, even in an agent's text, and one tap sends it. It must not reject work or reach an agent. */
const BOT_COMMAND = /^\/\w+(@\w+)?$/;

/** Settles once the next answer may be taken. */
export async function routeInput(input: ChatInput, loops: KnownLoops): Promise<void> {
  const reply = (text: string): void => loops.stayUntilSettled(replyInChat(input, text));
  if (input.kind === "press") loops.stayUntilSettled(acknowledgePress(input.queryId));
  else if (/^\/status(@\w+)?$/.test(input.text.trim())) return sendStatus(input, loops);
  else if (input.repliesTo === null || input.text.trim() === "" || BOT_COMMAND.test(input.text.trim()))
    return reply(HELP);

  const offer = offerFor(input, loops) ?? (await sleep(MESSAGE_ID_WAIT_MS).then(() => offerFor(input, loops)));
  if (!offer) return reply(`That message is too old to answer, or is not an alert. ${HELP}`);
  if (isWithdrawn(offer))
    return reply(`That run is down, so nothing was done. To see it: ${showCommandOf(offer.loopDir)}`);
  const env = await loops.environmentOf(offer.loopDir);
  const job = { kind: "answer", input, offerPath: offer.path, hasEnvironment: env !== null } as const;
  return startJob(job, offer.loopDir, env, loops);
}

const showCommandOf = (loopDir: string): string => `onloop show --run ${basename(runDirOf({ loopDir }))}`;

const offerFor = (input: ChatInput, loops: KnownLoops): StoredOffer | undefined =>
  loops
    .offers()
    .filter(({ chat }) => chat === input.chat)
    .find(({ id, messageId }) => (input.kind === "press" ? id === input.offerId : messageId === input.repliesTo));

async function sendStatus(input: ChatInput, loops: KnownLoops): Promise<void> {
  const own = loops.activeLoops().filter(({ chat }) => chat === input.chat);
  const runs = [...new Map(own.map((loop) => [runDirOf(loop), loop.loopDir]))].slice(0, MAX_STATUS_RUNS);
  if (runs.length === 0) loops.stayUntilSettled(replyInChat(input, "No run alerts this chat now."));
  for (const [runDir, loopDir] of runs)
    await startJob({ kind: "status", input, runDir }, loopDir, await loops.environmentOf(loopDir), loops);
}

async function startJob(
  job: AnswerJob,
  loopDir: string,
  env: NodeJS.ProcessEnv | null,
  loops: KnownLoops,
): Promise<void> {
  const [node, program] = ownProgram("answer");
  const child = spawn(node, [program], {
    env: { ...(env ?? process.env), ...botVariablesIn(process.env), ONLOOP_HOME: stateFolderOf(loopDir) },
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  await once(child, "spawn");
  child.on("error", () => {}).send(job);
  let hasReported = false;
  child.on("message", () => {
    hasReported = true;
  });
  const lost = `That may not have been carried out. To find out, run: ${showCommandOf(loopDir)}`;
  loops.stayUntilSettled(once(child, "close").then(() => (hasReported ? undefined : replyInChat(job.input, lost))));
  await Promise.race([once(child, "message"), once(child, "close"), sleep(MAX_ORDER_WAIT_MS)]);
}
