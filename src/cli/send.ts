import { InputError } from "../loop/input-error.ts";
import * as is from "../plan/values.ts";
import { allFlag, command, MANY, runFlag } from "./command.ts";
import { findTargets } from "./find.ts";
import { readStdin } from "./stdin.ts";
import { tellLoops } from "./tell.ts";

export default command({
  usage: "LOOP|--all TEXT [--next | --pin | --unpin]",
  example: 'onloop send tests "leave the fixtures alone" --pin',
  words: [0, MANY],
  flags: {
    next: { kind: is.toggle, help: "Keep it for the next prompt" },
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
    return tellLoops(targets, { verb: "send", text, when: flags.pin ? "pinned" : flags.next ? "next" : "now" });
  },
});
