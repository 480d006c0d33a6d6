import { InputError } from "../loop/input-error.ts";
import { MAX_PROMPT_BYTES, TOO_MANY_MESSAGES } from "../plan/prompt.ts";
import * as is from "../plan/values.ts";
import { findTargets } from "../runs/find.ts";
import { type LeftMessage, leftMessages, storeLeftMessages } from "../store/left-messages.ts";
import { HANDOVER_MS, runnerLockPath, type Sighting } from "../store/liveness.ts";
import { tryLock } from "../store/lock.ts";
import { allFlag, command, MANY, runFlag } from "./command.ts";
import { print } from "./print.ts";
import { readStdin } from "./stdin.ts";
import { tellLoops } from "./tell.ts";

export default command({
  usage: "LOOP|--all TEXT [--next | --pin | --unpin]",
  example: 'onloop send tests "leave the fixtures alone" --pin',
  words: [0, MANY],
  flags: {
    next: { kind: is.toggle, help: "Keep it for the next prompt, also of a loop that has yet to be resumed" },
    pin: { kind: is.toggle, help: "Put it in every later prompt" },
    unpin: { kind: is.toggle, help: "Remove the pinned messages" },
    ...allFlag,
    ...runFlag,
  },
  async run({ words, flags }): Promise<number> {
    const names = flags.all ? [] : words.slice(0, 1);
    const written = words.slice(names.length).join(" ");
    if (flags.next && flags.pin)
      throw new InputError("Give --next for one prompt or --pin for every later one, not both.");
    const targets = await findTargets(names, flags);
    if (flags.unpin && (written || flags.pin || flags.next))
      throw new InputError("--unpin takes no text: it removes every pinned message.");
    if (flags.unpin) return tellLoops(targets, { verb: "unpin" });
    const text = written === "-" ? (await readStdin()).toString().trimEnd() : written;
    if (text.trim() === "")
      throw new InputError('There is nothing to send. Write: onloop send LOOP "TEXT", or - to read stdin.');
    const when = flags.pin ? "pinned" : flags.next ? "next" : "now";
    const running = [];
    for (const target of targets) if (when === "now" || !(await leave(target, { text, when }))) running.push(target);
    return running.length === 0 && targets.length > 0 ? 0 : tellLoops(running, { verb: "send", text, when });
  },
});

/** Keeps a message for a loop that has no runner, such as the answer to a stuck agent. False if it has one. */
async function leave({ loop, state, live }: Sighting, message: LeftMessage): Promise<boolean> {
  const lock = !live && (await tryLock(runnerLockPath(loop.dir), HANDOVER_MS));
  if (!lock) return false;
  try {
    const messages = [...leftMessages(loop.dir), message];
    const bytes = [...state.messages, ...messages].reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
    if (bytes > MAX_PROMPT_BYTES) throw new InputError(`${loop.name} ${TOO_MANY_MESSAGES}`);
    storeLeftMessages(loop.dir, messages);
  } finally {
    lock.release();
  }
  print(`${loop.name} is not running, and will have it after: onloop resume ${loop.name}`);
  return true;
}
