import { expect, onTestFinished, test } from "vitest";
import { sendCommand } from "../../src/control/client.ts";
import { serveCommands } from "../../src/control/server.ts";
import { Records } from "../audit/records.ts";
import { scratchDir } from "../support/scratch.ts";

test.for([
  [{ verb: "dance" }, "dance"],
  [{ verb: "stop" }, "now"],
  [{ verb: "send", text: 7, when: "now" }, "text"],
  [{ verb: "send", text: "hello", when: "sometime" }, "sometime"],
  [{ verb: "pause", until: "noon" }, "until"],
  [null, "null"],
])("a runner refuses %j, and names the fault", async ([command, fault]) => {
  const runner = await new Records().own();
  const reply = await sendCommand(runner.dir, command);
  expect(reply).toEqual({ ok: false, text: expect.stringMatching(`^does not know this command .*${fault}`) });
  await sendCommand(runner.dir, { verb: "pause" });
  expect(runner.commands).toEqual([{ verb: "pause" }]);
});

test("a reply of the wrong shape is a failure", async () => {
  const dir = scratchDir();
  onTestFinished(await serveCommands(dir, () => ({ ok: true })));
  expect(await sendCommand(dir, { verb: "pause" })).toEqual({
    ok: false,
    text: expect.stringContaining("cannot read"),
  });
});
