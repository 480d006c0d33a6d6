import { spawn } from "node-pty";
import { timed } from "./measure.mjs";

/** A program in a terminal of 200 by 50 that can be typed into, until the stage closes. */
export function openTerminal(stage, [program, ...args]) {
  const pty = spawn(program, args, { cwd: stage.dir, env: stage.env, name: stage.env.TERM, cols: 200, rows: 50 });
  stage.onClose(() => pty.kill());
  let output = "";
  let check = () => {};
  pty.onData((text) => {
    output += text;
    check();
  });
  const shows = (text) =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`${program} never showed ${text}:\n${output}`)), 120_000);
      check = () => output.includes(text) && resolve(clearTimeout(timer));
      check();
    });
  return {
    shows,
    /** The milliseconds from a key until the terminal is sent `text`. */
    answerTo: (key, text) =>
      timed(() => {
        output = "";
        pty.write(key);
        return shows(text);
      }),
  };
}
