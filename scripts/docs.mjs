// Writes the reference page from the command list and the option table:  node scripts/docs.mjs [FILE]
import { writeFileSync } from "node:fs";
import { importSource } from "./import-source.mjs";

const { referencePage } = await importSource("scripts/reference.ts");
writeFileSync(process.argv[2] ?? new URL("../docs/reference.md", import.meta.url), await referencePage());
