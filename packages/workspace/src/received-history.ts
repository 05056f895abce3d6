// The owner's side of a history. It is checked, and written out for `git fast-import`. No git runs here.

import { readFileSync } from "node:fs";
import { pace } from "@skapi/host/pace";
import { parseJson } from "@skapi/protocol/json";
import type { Branches } from "@skapi/protocol/wire/files";
import { History, HISTORY_LIMITS, HISTORY_TEXT } from "@skapi/protocol/wire/history";
import type { Blobs } from "./blobs.ts";
import { pour, readChunks } from "./content.ts";
import { BadFiles, type Entry, entriesOf, type Manifest } from "./manifest.ts";
import { pathProblem } from "./paths.ts";

/** A commit with the files of the index. It is for the import alone. */
export const STAGED_REF = "refs/staged";

export interface ReceivedHistory {
  /** The branch that is checked out, and the base's name under `origin/`. */
  head: string;
  base: string;
  cut: History["cut"];
  /** The same bytes each time, which give the same ids. */
  writeStream(file: string): Promise<void>;
}

type Edits = History["staged"];

/** Git cannot have both `a` and `a/b`, nor on some disks `a` and `A`. */
function clash(one: string, other: string): boolean {
  const [a, b] = [`${one.toLowerCase()}/`, `${other.toLowerCase()}/`];
  return a.startsWith(b) || b.startsWith(a);
}

/** Skills say `main` and `origin/main`, whatever the caller's base is called. */
function refsOf(history: History, head: string, base: string): Map<string, number> {
  const refs = new Map([[`refs/heads/${head}`, history.head]]);
  for (const name of [base, "main"]) {
    for (const ref of [`refs/heads/${name}`, `refs/remotes/origin/${name}`])
      if (!refs.keys().some((other) => clash(ref, other))) refs.set(ref, history.base);
  }
  return refs;
}

function data(text: string): string {
  return `data ${Buffer.byteLength(text)}\n${text}\n`;
}

function* streamOf(
  { commits, staged, head }: History,
  refs: Map<string, number>,
  base: Manifest,
  blobs: Blobs,
): Generator<Buffer> {
  // A commit's mark is its position and one, and the blobs' follow those.
  const marks = new Map<string, number>();
  for (const edits of [[...base], ...commits.map((commit) => commit.edits), staged]) {
    for (const [, entry] of edits) {
      if (entry === null || marks.has(entry.digest)) continue;
      marks.set(entry.digest, commits.length + marks.size + 2);
      yield Buffer.from(`blob\nmark :${marks.get(entry.digest)}\ndata ${entry.size}\n`);
      yield* readChunks(blobs.pathOf(entry.digest));
    }
  }
  // No path has a backslash or a control character, so JSON quotes it as git does.
  const line = ([path, entry]: Edits[number]): string =>
    entry === null
      ? `D ${JSON.stringify(path)}\n`
      : `M ${entry.executable ? 755 : 644} :${marks.get(entry.digest)} ${JSON.stringify(path)}\n`;
  const index = { ...commits[head]!, parents: [head], edits: staged };
  for (const [at, commit] of [...commits, index].entries()) {
    const { parents, author, authored, committed, message, edits } = commit;
    const lines = [
      `reset ${STAGED_REF}\ncommit ${STAGED_REF}\nmark :${at + 1}\n`,
      `author ${author} <> ${authored}\ncommitter ${author} <> ${committed}\n${data(message)}`,
      ...parents.map((parent, nth) => `${nth === 0 ? "from" : "merge"} :${parent + 1}\n`),
      ...(parents.length === 0 ? [...base] : []).map(line),
      // First, since a folder may take the place of a file.
      ...edits.filter(([, entry]) => entry === null).map(line),
      ...edits.filter(([, entry]) => entry !== null).map(line),
    ];
    yield Buffer.from(`${lines.join("")}\n`);
  }
  for (const [ref, at] of refs) yield Buffer.from(`reset ${ref}\nfrom :${at + 1}\n\n`);
}

async function check(history: History, offered: Entry[]): Promise<void> {
  const { commits, base, head, staged } = history;
  const isInOrder = commits.every(({ parents }, at) => parents.every((parent) => parent < at));
  if (!isInOrder || Math.max(base, head) >= commits.length)
    throw new BadFiles("a history that names a commit which it does not have");
  const sizes = new Map(offered.map(({ digest, size }) => [digest, size]));
  for (const [path, entry] of [...commits.flatMap(({ edits }) => edits), ...staged]) {
    const problem = pathProblem(path);
    if (problem !== undefined) throw new BadFiles(`a path that is not allowed, since ${problem}`);
    if (entry !== null && sizes.get(entry.digest) !== entry.size)
      throw new BadFiles("a history that names a file which was not sent");
    await pace();
  }
}

/** `files` is the history's own list. All three lists' files are in `blobs`. */
export async function receiveHistory(
  files: Manifest,
  { sent, base, branches }: { sent: Manifest; base: Manifest; branches: Branches | undefined },
  blobs: Blobs,
): Promise<ReceivedHistory> {
  for (const entry of files.values()) await blobs.copyOut(entry);
  const text = files.get(HISTORY_TEXT);
  const fits = text !== undefined && text.size <= HISTORY_LIMITS.textBytes;
  const json = fits ? parseJson(readFileSync(blobs.pathOf(text.digest), "utf8")) : undefined;
  const { data: history } = History.safeParse(json);
  if (history === undefined) throw new BadFiles("a history that is unreadable");
  await check(history, [files, sent, base].flatMap(entriesOf));
  const names = { head: branches?.head ?? "change", base: branches?.base ?? "main" };
  const refs = refsOf(history, names.head, names.base);
  return {
    ...names,
    cut: history.cut,
    async writeStream(path) {
      await pour(streamOf(history, refs, base, blobs), { path, mode: 0o600 });
    },
  };
}
