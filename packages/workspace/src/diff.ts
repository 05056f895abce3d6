import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import type { FileDiff } from "@skapi/protocol/control/workspaces";
import { formatSize, MIB } from "@skapi/protocol/units";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { Blobs } from "./blobs.ts";
import { changesFrom, describeChange, type FileChange } from "./changes.ts";
import { differenceOf, type Entry, type Manifest } from "./manifest.ts";
import { pace } from "./pace.ts";

const MAX_SHOWN_FILE_BYTES = 2 * MIB;
const MAX_SHOWN_BYTES = 16 * MIB;
/** The work grows with the square of this, so a file that differs by more is shown as replaced. */
const MAX_EDITS = 1000;

function modeOf({ executable }: Entry): string {
  return executable ? "100755" : "100644";
}

function headerOf({ path, before, after }: FileChange): string {
  const lines = [`diff --git a/${path} b/${path}`];
  if (after && !before) lines.push(`new file mode ${modeOf(after)}`);
  if (before && !after) lines.push(`deleted file mode ${modeOf(before)}`);
  if (before && after && before.executable !== after.executable)
    lines.push(`old mode ${modeOf(before)}`, `new mode ${modeOf(after)}`);
  return `${lines.join("\n")}\n`;
}

/** One hunk that takes out every line and puts in every new one. */
function replacement(old: string, now: string): string {
  const [removed, added] = [old, now].map((text) => text.match(/[^\n]*\n|[^\n]+/g) ?? []);
  const side = (sign: string, lines: string[] = []): string =>
    lines
      .map((line) => sign + line + (line.endsWith("\n") ? "" : "\n\\ No newline at end of file\n"))
      .join("");
  const range = (lines: string[] = []): string => `${Math.min(1, lines.length)},${lines.length}`;
  return `@@ -${range(removed)} +${range(added)} @@\n${side("-", removed)}${side("+", added)}`;
}

function bodyOf({ path, before, after }: FileChange, blobs: Blobs, room: number): string {
  const sizes = [before, after].flatMap((entry) => entry?.size ?? []);
  if (before?.digest === after?.digest || Math.max(...sizes) === 0) return "";
  const unshown = (what: string): string => `${what}: ${sizes.map(formatSize).join(", now ")}\n`;
  if (Math.max(...sizes) > Math.min(room, MAX_SHOWN_FILE_BYTES)) return unshown("Too much to show");
  const read = (entry: Entry | undefined): string =>
    entry === undefined ? "" : readFileSync(blobs.pathOf(entry.digest), "utf8");
  const [old, now] = [read(before), read(after)];
  if (old.includes("\0") || now.includes("\0") || old === now) return unshown("A binary file");

  const [from, to] = [before ? `a/${path}` : "/dev/null", after ? `b/${path}` : "/dev/null"];
  const options = { context: 3, maxEditLength: MAX_EDITS, headerOptions: FILE_HEADERS_ONLY };
  return (
    createTwoFilesPatch(from, to, old, now, undefined, undefined, options) ??
    `--- ${from}\n+++ ${to}\n${replacement(old, now)}`
  );
}

/** Each change as git would show it. `blobs` holds both versions of each file. */
export async function diffChanges(changes: FileChange[], blobs: Blobs): Promise<FileDiff[]> {
  const diffs: FileDiff[] = [];
  let room = MAX_SHOWN_BYTES;
  for (const change of changes) {
    const patch = headerOf(change) + bodyOf(change, blobs, room);
    room -= patch.length;
    diffs.push({ ...describeChange(change), patch });
    await pace();
  }
  return diffs;
}

export async function writeDiff(
  file: string,
  from: Manifest,
  to: Manifest,
  blobs: Blobs,
): Promise<void> {
  const diffs = await diffChanges(changesFrom(from, differenceOf(from, to)), blobs);
  await writeFile(file, diffs.map(({ patch }) => patch).join(""), { mode: 0o600 });
}
