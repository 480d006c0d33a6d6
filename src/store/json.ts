import { existsSync, readFileSync } from "node:fs";
import * as v from "valibot";
import { InputError, messageOf } from "../loop/input-error.ts";
import { replaceFile } from "./replace-file.ts";

export type Schema<Value> = v.GenericSchema<unknown, Value>;

/** A file of onloop's own that is not as onloop wrote it. */
export class DamagedRecord extends InputError {}

/** Throws an error that names the field at fault. */
export function parseWith<Value>(schema: Schema<Value>, text: string): Value {
  const { issues, output } = v.safeParse(schema, JSON.parse(text), { abortEarly: true });
  if (issues) throw new Error([v.getDotPath(issues[0]), issues[0].message].filter(Boolean).join(": "));
  return output;
}

export function readRecord<Value>(path: string, schema: Schema<Value>): Value {
  const text = readFileSync(path, "utf8");
  try {
    return parseWith(schema, text);
  } catch (error) {
    throw new DamagedRecord(`${path} is damaged (${messageOf(error)})`);
  }
}

export const readRecordIfAny = <Value>(path: string, schema: Schema<Value>): Value | null =>
  existsSync(path) ? readRecord(path, schema) : null;

export function writeRecord(path: string, value: unknown): void {
  replaceFile(path, `${JSON.stringify(value, null, 2)}\n`);
}
