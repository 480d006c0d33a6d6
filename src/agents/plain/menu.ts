const CHOSEN = /^[\s│┃]*[❯›>●] \S/;
const OPTION = /^[\s│┃❯›>●]*[12]\. \S/;
const HINT = /\benter\b.{0,12}\b(confirm|continue|select)/i;

/** Whether these lines, which a program left on its screen, offer a choice with one option marked. */
export function showsMenu(lines: readonly string[]): boolean {
  const options = lines.filter((line) => OPTION.test(line));
  const isNumbered = options.length >= 2 && options.some((line) => CHOSEN.test(line));
  return isNumbered || (lines.some((line) => CHOSEN.test(line)) && lines.some((line) => HINT.test(line)));
}
