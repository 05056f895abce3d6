import { hash } from "node:crypto";
import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { unlessErrno } from "@skapi/host/files";
import { homeAt } from "@skapi/host/home/home";
import { formatSize, MIB } from "@skapi/protocol/units";
import type { FolderSnapshot } from "../skill.ts";
import { type Location, SKILL_FILE } from "./find.ts";
import { badSkill } from "./front-matter.ts";
import { linkedBy } from "./mirror.ts";

export const HANDLER_FILES = ["ts", "js", "mts", "mjs", "cts", "cjs"].map(
  (end) => `handler.${end}`,
);

/** Files that are text, whatever they were saved as. */
export const DOCUMENT = /\.(?:mdx?|markdown|txt|rst|csv|tsv)$/i;

const MAX_FILES = 20_000;
const MAX_BYTES = 256 * MIB;
const MAX_HELD_BYTES = 32 * MIB;

/** A skill's files, found without reading any. */
export interface Listing {
  root: string;
  /** By relative path, with forward slashes. */
  entries: Map<string, Stats>;
  /** The folders in which an edit would change the skill. */
  watched: string[];
  /** Changes whenever a file does. */
  signature: string;
}

/** Dotfiles are no part of a skill. The one exception is where pnpm keeps packages. */
export function isDotted(name: string): boolean {
  return /(^|\/)\./.test(name.replace(/^node_modules\/\.pnpm(?=\/|$)/, ""));
}

export function isPackaged(name: string): boolean {
  return /(^|\/)(node_modules|site-packages)\//.test(name);
}

export function digestOf(content: string | Uint8Array): string {
  return hash("sha256", content);
}

/** An agent's home may have been put inside a skill's folder. It holds keys, and never rests. */
function isHome(dir: string): boolean {
  const home = homeAt(dir);
  return existsSync(home.run) && existsSync(home.bridge);
}

function walk(
  listing: Omit<Listing, "signature">,
  prefix: string,
  belongs: (name: string) => boolean,
): void {
  const { root, entries, watched } = listing;
  if (isHome(join(root, prefix))) {
    if (prefix === "")
      throw badSkill("Its folder is an agent's home. Give it a folder of its own.");
    return;
  }
  if (!isPackaged(prefix) || prefix === "node_modules/") watched.push(join(root, prefix, "."));
  for (const child of readdirSync(join(root, prefix)).sort()) {
    const name = prefix + child;
    const stats =
      isDotted(name) || !belongs(name)
        ? undefined
        : lstatSync(join(root, name), { throwIfNoEntry: false });
    if (stats?.isDirectory()) walk(listing, `${name}/`, belongs);
    else if (stats?.isFile() || stats?.isSymbolicLink()) entries.set(name, stats);
    if (entries.size > MAX_FILES) {
      throw badSkill(`Its folder has over ${MAX_FILES} files. Give the skill a folder of its own.`);
    }
  }
}

function signatureOf(entries: Iterable<readonly [string, Stats]>): string {
  const stamps = Array.from(
    entries,
    ([name, stats]) => `${name}\0${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`,
  );
  return digestOf(stamps.join("\0"));
}

export function listFolder(root: string, belongs: (name: string) => boolean): Listing {
  const listing = { root, entries: new Map<string, Stats>(), watched: [] };
  walk(listing, "", belongs);
  return { ...listing, signature: signatureOf(listing.entries) };
}

export function listFiles({ file, folder, mirror }: Location): Listing {
  const root = folder ?? dirname(file);
  const entries = new Map<string, Stats>();
  const watched = [dirname(file)];
  if (folder !== undefined)
    walk({ root, entries, watched }, "", mirror ? linkedBy(mirror) : () => true);
  else {
    const handlers = SKILL_FILE.test(basename(file)) ? HANDLER_FILES : [];
    const names = [basename(file), ...handlers].filter((name) => existsSync(join(root, name)));
    for (const name of names) entries.set(name, lstatSync(join(root, name)));
  }
  return { root, entries, watched, signature: signatureOf([...entries, [file, lstatSync(file)]]) };
}

export type OwnFile = { link: string } | { content: Buffer; isExecutable: boolean };

/** Links are digested as links and never followed: what they lead to may not be the skill's. */
export function snapshotOf(own: Iterable<[name: string, file: OwnFile]>): FolderSnapshot {
  const [files, links] = [new Map<string, string>(), new Map<string, string>()];
  const [contents, executables] = [new Map<string, Uint8Array>(), new Set<string>()];
  let room = MAX_HELD_BYTES;
  for (const [name, file] of own) {
    if ("link" in file) {
      files.set(name, `link:${digestOf(file.link)}`);
      links.set(name, file.link);
      continue;
    }
    const { content, isExecutable } = file;
    files.set(name, digestOf(content));
    if (isExecutable) executables.add(name);
    const isBinary = content.includes(0) && !DOCUMENT.test(name);
    if (isPackaged(name) || content.length > room || isBinary) continue;
    contents.set(name, content);
    room -= content.length;
  }
  return { files, links, contents, executables };
}

export function snapshotFolder({ root, entries }: Listing): FolderSnapshot {
  if (entries.values().reduce((sum, stats) => sum + stats.size, 0) > MAX_BYTES) {
    throw badSkill(`Its folder holds over ${formatSize(MAX_BYTES)}. Move large files out of it.`);
  }
  const read = (path: string, stats: Stats): OwnFile =>
    stats.isSymbolicLink()
      ? { link: readlinkSync(path) }
      : { content: readFileSync(path), isExecutable: (stats.mode & 0o100) !== 0 };
  return snapshotOf(
    entries.entries().map(([name, stats]) => [name, read(join(root, name), stats)]),
  );
}

/** Undefined unless the file is there, and has this digest. */
export function readMatching(path: string, digest: string): Buffer | undefined {
  const content = unlessErrno(["ENOENT", "ENOTDIR", "EISDIR"], () => readFileSync(path));
  return content && digestOf(content) === digest ? content : undefined;
}

/** The file as it was digested, whatever has happened on disk since. */
export function readFromSnapshot(root: string, snapshot: FolderSnapshot, name: string): Uint8Array {
  const { contents, files, copies } = snapshot;
  const digest = files.get(name) ?? "";
  const content =
    contents.get(name) ??
    (copies === undefined ? undefined : readMatching(join(copies, digest), digest)) ??
    readMatching(join(root, name), digest);
  if (content === undefined) throw new Error(`${name} has changed since the skill was loaded.`);
  return content;
}
