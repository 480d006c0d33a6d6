/** `console.log` ends quietly on a closed pipe, as `onloop status | head -1` needs. */
export function print(text: string): undefined {
  console.log(text);
}

export const printJson = (value: unknown): undefined => print(JSON.stringify(value, null, 2));
