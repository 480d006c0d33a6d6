import { expect, test } from "vitest";
import { newProject } from "../../support/project.ts";

test("a program that ends on its vendor's error has failed, though it exits 0", async () => {
  const project = newProject();
  await project.loop("echo Reading the code; echo 'API Error: The moon is in the way'", "work", "-n", "1");
  expect(await project.status()).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining("The moon is in the way"),
  });
});
