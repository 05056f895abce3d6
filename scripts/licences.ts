import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Rolldown } from "tsdown";

/** The folder of the library that a bundled module belongs to, if it is not ours. */
export function libraryFolder(moduleId: string): string | undefined {
  return /^\/.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(moduleId)?.[0];
}

function noticeOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json")) as Record<string, string>;
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`== ${name} ${version} (${license})`, ...files.map(read)].join("\n\n");
}

/** Writes the licence of every library whose code is in the bundle. */
export const licences: Rolldown.Plugin = {
  name: "licences",
  generateBundle(_, bundle) {
    const folders = Object.values(bundle)
      .flatMap((file) => (file.type === "chunk" ? file.moduleIds : []))
      .flatMap((id) => libraryFolder(id) ?? []);
    const notices = new Set([...new Set(folders)].map(noticeOf).toSorted());
    const source = `${[...notices].join("\n\n")}\n`;
    this.emitFile({ type: "asset", fileName: "LICENSES.txt", source });
  },
};
