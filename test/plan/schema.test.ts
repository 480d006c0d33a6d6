import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Ajv } from "ajv";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { OPTIONS } from "../../src/plan/options.ts";
import { originAt } from "../../src/plan/place.ts";
import { SCHEMAS } from "../../src/plan/schema.ts";
import { newProject } from "../support/project.ts";

const checker = (schema: object) => {
  const validate = new Ajv({ allowUnionTypes: true, strictTypes: false }).compile(schema);
  return (value: unknown) => (validate(value) ? [] : validate.errors.map((error) => error.instancePath));
};
const faultsIn = { layout: checker(SCHEMAS.layout), pipeline: checker(SCHEMAS.pipeline) };

test.each(["layout", "pipeline"])("each built-in %s fits its schema", (kind) => {
  for (const name of readdirSync(`${kind}s`))
    expect(faultsIn[kind](parse(readFileSync(`${kind}s/${name}`, "utf8"))), name).toEqual([]);
});

test("the schema takes every value that an option takes", () => {
  const values = [
    true,
    0,
    3,
    2.5,
    8080,
    "0",
    "3",
    "2.5",
    "90s",
    "1h30m",
    "keep",
    "pr",
    "src",
    ["src"],
    [3, 15],
    "3,15",
  ];
  for (const [name, { kind }] of Object.entries(OPTIONS)) {
    for (const value of values) {
      try {
        kind.parse(value, originAt(process.cwd()));
      } catch {
        continue;
      }
      expect(faultsIn.layout({ loops: { a: { [name]: value } } }), `${name} = ${value}`).toEqual([]);
    }
  }
});

test.each([
  ["layout", "[loops.a]\niteration = 3"],
  ["layout", "[loops.a]\ntimeout = 5"],
  ["layout", '[loops.a]\npoll = "5 minutes"'],
  ["layout", '[defaults]\ntrust = "yes"'],
  ["layout", '[loops.a]\nland = "push"'],
  ["layout", "[loops.a]\nworkers = 0"],
  ["layout", "[run]\ntrust = true"],
  ["pipeline", '[[step]]\nprompt = "work"'],
  ["pipeline", '[[step]]\nname = "a"\nevent = "later"'],
])("the %s schema marks %j", (kind, text) => {
  expect(faultsIn[kind](parse(text))).not.toEqual([]);
});

test("init points each file to a schema beside it, which onloop schema prints again", async () => {
  const project = newProject();
  await project.onloop(["init", "build-review"]);
  for (const [kind, path] of Object.entries({ layout: "onloop.toml", pipeline: "pipelines/build-review.toml" })) {
    const [, pointer] = /^#:schema (\.\/.*)\n/.exec(project.read(path));
    const schema = project.read(join(dirname(path), pointer));
    expect(checker(JSON.parse(schema))(parse(project.read(path)))).toEqual([]);
    expect(`${(await project.onloop(["schema", kind])).stdout}\n`).toBe(schema);
  }
});
