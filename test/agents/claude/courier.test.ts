import { expect, onTestFinished, test, vi } from "vitest";
import { Courier } from "../../../src/agents/claude/interactive/courier.ts";

test.each([
  ["typed again if a dialog swallowed it", { dialog: true, taken: false }, 2],
  ["typed once if it was taken in spite of a dialog", { dialog: true, taken: true }, 1],
  ["left for the next prompt if it is not taken for another reason", { dialog: false, taken: false }, 1],
])("a message is %s", (_, { dialog, taken }, times) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const keys = [];
  const courier = new Courier(
    (text) => keys.push(text),
    () => {},
  );
  courier.add({ id: 1, text: "Use tabs." });
  courier.step();
  if (dialog) courier.meetDialog();
  courier.step();
  if (taken) courier.submitted("Use tabs.");
  for (let look = 0; look < 6; look++) {
    vi.advanceTimersByTime(6000);
    courier.step();
  }
  expect(keys.filter((text) => text.includes("Use tabs."))).toHaveLength(times);
});
