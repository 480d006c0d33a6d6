import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Message } from "../loop/events.ts";
import { readJson, writeJson } from "./runs.ts";

/** A message for a loop that has no runner. Only runners write journals, so it waits in a file for the next one. */
export type LeftMessage = Pick<Message, "text" | "when">;

const pathIn = (loopDir: string): string => join(loopDir, "messages.json");

export const leftMessages = (loopDir: string): LeftMessage[] =>
  existsSync(pathIn(loopDir)) ? readJson<LeftMessage[]>(pathIn(loopDir)) : [];

/** Both need the loop's lock. */
export const storeLeftMessages = (loopDir: string, messages: LeftMessage[]): void =>
  writeJson(pathIn(loopDir), messages);
export const clearLeftMessages = (loopDir: string): void => rmSync(pathIn(loopDir), { force: true });
