import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

/** The licences of the packages that these esbuild results have bundled, which must ship with their code. */
export function licencesOf(root, results) {
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []));
  const noticeOf = (folder) => {
    const read = (file) => readFileSync(resolve(root, folder, file), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const files = readdirSync(resolve(root, folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`== ${name} ${version} (${license})`, ...files.map(read)].join("\n\n");
  };
  return [...folders].sort().map(noticeOf).join("\n\n");
}
