export interface Prompt {
  holds(text: string): boolean;
  /** Whether a line of output, which comes after `previous`, only repeats the prompt. */
  isEchoedBy(text: string, previous: string | undefined, hasFailed: boolean): boolean;
}

/** An echo may be wrapped anywhere, boxed or quoted. */
const squeeze = (text: string): string => text.replace(/[\s>›❯\u2500-\u259f]+/g, "").replace(/[‘’ʼ]/g, "'");

/** Enough of the line before to tell, and little enough to leave out a label such as "user:". */
const LEAD_IN_LENGTH = 12;

export function readPrompt(prompt: string): Prompt {
  // A prompt may run to megabytes, and most output never needs it.
  let squeezed: string | undefined;
  const words = (): string => (squeezed ??= squeeze(prompt));
  const holds = (text: string): boolean => words().includes(squeeze(text));
  return {
    holds,
    isEchoedBy(text, previous, hasFailed): boolean {
      if (!holds(text)) return false;
      if (words().startsWith(squeeze(text))) return true;
      if (previous === undefined) return false;
      // A prompt may quote the very error that then happens. An echo brings the words before it along.
      return holds(squeeze(previous).slice(-LEAD_IN_LENGTH) + text) || !(hasFailed || holds(previous));
    },
  };
}
