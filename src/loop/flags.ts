import type { LoopEvent, WorkFlag } from "./events.ts";

/** The kinds of `flag` events that are about the iteration's work, although no diff shows them. */
export const isAboutWork = ({ kind }: { kind: string }): boolean => kind === "task-edit" || kind === "ignored-file";

/** The flags on an iteration's work, after one more of its events. */
export function flagsAfter(flags: readonly WorkFlag[], event: LoopEvent): readonly WorkFlag[] {
  if (event.type === "inspected") {
    const others = flags.filter((flag) => isAboutWork(flag) && !event.flags.some(({ text }) => text === flag.text));
    return [...others, ...event.flags];
  }
  const isNew = event.type === "flag" && isAboutWork(event) && !flags.some(({ text }) => text === event.text);
  return isNew ? [...flags, { kind: event.kind, text: event.text }] : flags;
}
