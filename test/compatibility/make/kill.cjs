// Loaded into a runner, this kills it between two of its acts: journal events, renamed files and calls of git.
// $KILL_BEFORE holds patterns, one a line. They must match acts in that order, and the last of those never happens.
const childProcess = require("node:child_process");
const fs = require("node:fs");

const patterns = process.env.KILL_BEFORE.split("\n").map((line) => new RegExp(line));

function watch(module, name, describe) {
  const original = module[name];
  module[name] = (...args) => {
    const act = describe(...args);
    if (act) fs.writeSync(2, `${act}\n`);
    if (act && patterns[0].test(act)) patterns.shift();
    if (patterns.length === 0) process.kill(process.pid, "SIGKILL");
    return original(...args);
  };
}

watch(fs, "renameSync", (_from, to) => `write ${to}`);
watch(childProcess, "spawn", (program, args) => program === "git" && `git ${args.join(" ").replace(/-c \S+ /g, "")}`);
watch(fs, "writeFileSync", (_file, data) => {
  const event = `${data}`.startsWith('{"at":') && JSON.parse(data);
  return event && [event.type, event.step].filter(Boolean).join(" ");
});
