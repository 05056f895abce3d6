import { hash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { Net } from "./net.ts";
import { git } from "./sample-repo.ts";

export type Files = Record<string, string | Uint8Array>;

/** Writes the files under a folder of the net's, and gives that folder. */
export function folderOf(net: Net, name: string, files: Files): string {
  for (const [path, content] of Object.entries(files)) net.file(join(name, path), content);
  return join(net.dir, name);
}

export function repositoryOf(net: Net, name: string, files: Files): string {
  const dir = folderOf(net, name, files);
  git(dir, "init");
  git(dir, "add", "--all");
  git(dir, "commit", "--message", "Start");
  return dir;
}

/** Every file's mode and digest, and every link and folder, but for `.git`. */
export function treeOf(dir: string): Record<string, string> {
  const paths = readdirSync(dir, { recursive: true, encoding: "utf8" });
  const entries = paths
    .filter((path) => !/^\.git(\/|$)/.test(path))
    .map((path) => {
      const [full, stats] = [join(dir, path), lstatSync(join(dir, path))];
      if (stats.isSymbolicLink()) return [path, `link to ${readlinkSync(full)}`];
      const content = stats.isDirectory() ? "folder" : hash("sha256", readFileSync(full));
      return [path, `${(stats.mode & 0o777).toString(8)} ${content}`];
    });
  return Object.fromEntries(entries) as Record<string, string>;
}

export function textAt(...path: string[]): string {
  return readFileSync(join(...path), "utf8");
}
