import { writeFile } from "node:fs/promises";
import type { FileDiff } from "@skapi/protocol/control/workspaces";
import { formatSize, MIB } from "@skapi/protocol/units";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { Blobs } from "./blobs.ts";
import { changesFrom, type FileChange } from "./changes.ts";
import { describeChanges, type Destination } from "./landing.ts";
import { differenceOf, type Entry, type Manifest } from "./manifest.ts";
import { pace } from "@skapi/host/pace";
import { changesEncoding, readableOf, UNKNOWN_ENCODING, type ShownText } from "./readable.ts";
import { type ShownChange, withRenames } from "./renames.ts";

const MAX_SHOWN_BYTES = 16 * MIB;
/** The work grows with the square of this, so a file that differs by more is shown as replaced. */
const MAX_EDITS = 1000;

function modeOf({ executable }: Entry): string {
  return executable ? "100755" : "100644";
}

function headerOf({ path, before, after, renamed }: ShownChange): string {
  const lines = [`diff --git a/${renamed?.from ?? path} b/${path}`];
  if (after && !before) lines.push(`new file mode ${modeOf(after)}`);
  if (before && !after) lines.push(`deleted file mode ${modeOf(before)}`);
  if (before && after && before.executable !== after.executable)
    lines.push(`old mode ${modeOf(before)}`, `new mode ${modeOf(after)}`);
  if (renamed)
    lines.push(
      `similarity index ${renamed.similarity}%`,
      `rename from ${renamed.from}`,
      `rename to ${path}`,
    );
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

/** What the lines alone would not tell. Git passes over it. */
function remarkOn(old: ShownText | undefined, now: ShownText | undefined): string {
  const turned =
    now &&
    changesEncoding(old, now) &&
    `${old ? `It was ${old.encoding}, and` : "It"} is now in ${now.encoding}.`;
  const isSpelt = [old?.encoding, now?.encoding].includes(UNKNOWN_ENCODING);
  const remarks = [
    turned,
    isSpelt && "In a line that is not UTF-8, a byte beyond ASCII is shown as \\xFF.",
  ];
  return remarks.map((remark) => (remark ? `${remark}\n` : "")).join("");
}

/** A file whose lines end in CR alone would be shown as one line. */
function inLines(shown: ShownText | undefined): string {
  const { text = "" } = shown ?? {};
  return text.includes("\n") ? text : text.replaceAll("\r", "\r\n");
}

function bodyOf(change: ShownChange, blobs: Blobs, room: number): string {
  const { path, before, after, renamed } = change;
  const sizes = [before, after].flatMap((entry) => entry?.size ?? []);
  if (before?.digest === after?.digest || Math.max(...sizes) === 0) return "";
  const unshown = (what: string): string => `${what}: ${sizes.map(formatSize).join(", now ")}\n`;
  if (room < 0) return unshown("Too much to show with the others");
  const readable = readableOf(change, blobs);
  if (readable.obstacle !== undefined) return unshown(readable.obstacle);
  const [old, now] = [inLines(readable.old), inLines(readable.now)];

  const [from, to] = [
    before ? `a/${renamed?.from ?? path}` : "/dev/null",
    after ? `b/${path}` : "/dev/null",
  ];
  const options = { context: 3, maxEditLength: MAX_EDITS, headerOptions: FILE_HEADERS_ONLY };
  return (
    remarkOn(readable.old, readable.now) +
    (createTwoFilesPatch(from, to, old, now, undefined, undefined, options) ??
      `--- ${from}\n+++ ${to}\n${replacement(old, now)}`)
  );
}

/** Each change as git would show it. `blobs` holds both versions of each file. */
export async function patchesOf(changes: ShownChange[], blobs: Blobs): Promise<string[]> {
  const patches: string[] = [];
  let room = MAX_SHOWN_BYTES;
  for (const change of changes) {
    const patch = headerOf(change) + bodyOf(change, blobs, room);
    room -= patch.length;
    patches.push(patch);
    await pace();
  }
  return patches;
}

/** `known` are their patches, which unlike their cautions do not depend on what is in `place`. */
export async function diffChanges(
  changes: FileChange[],
  place: Destination | undefined,
  blobs: Blobs,
  known?: string[],
): Promise<FileDiff[]> {
  const patches = known ?? (await patchesOf(changes, blobs));
  const described = await describeChanges(changes, place, blobs);
  return described.map((change, at) => ({ ...change, patch: patches[at] ?? "" }));
}

/** Gives the paths that it shows. */
export async function writeDiff(
  file: string,
  from: Manifest,
  to: Manifest,
  blobs: Blobs,
): Promise<string[]> {
  const changes = changesFrom(from, differenceOf(from, to));
  const patches = await patchesOf(await withRenames(changes, blobs), blobs);
  await writeFile(file, patches.join(""), { mode: 0o600 });
  return changes.map(({ path }) => path);
}
