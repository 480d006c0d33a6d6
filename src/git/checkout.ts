import type { Workspace } from "../loop/ports.ts";

/** The person's own folder, worked on in place. */
export const checkout: Workspace = {
  prepare: async () => ({ moved: false }),
  rest: async () => {},
  release: async () => {},
};
