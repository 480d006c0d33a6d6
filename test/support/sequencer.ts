import { BaseSequencer } from "vitest/node";

/** Vitest starts with the largest files. If a small one takes minutes, a run ends by waiting for it. These go first. */
export const startingWith = (smallAndSlow: RegExp) =>
  class extends BaseSequencer {
    async sort(files) {
      const rank = ({ moduleId }) => (smallAndSlow.test(moduleId) ? 0 : 1);
      return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
    }
  };
