import { expect, test } from "vitest";
import { showsMenu } from "../../../src/agents/plain/menu.ts";

test.each([
  [" Trust this folder?\n ❯ No, exit\n   Yes, I trust this folder\n enter to confirm · esc to cancel", true],
  ["› 1. Try new model\n  2. Use existing model\n  enter/esc confirm · ^c quit", true],
  [" │ ● 1. Trust folder (project)   │\n │   2. Trust parent folder (user) │", true],
  ["My plan:\n  1. Read the code\n  2. Mend it\n› Ask for anything", false],
  ["> npm test\nall passed", false],
])("%j is a menu: %s", (screen, isMenu) => {
  expect(showsMenu(screen.split("\n"))).toBe(isMenu);
});
