import { isUtf8 } from "node:buffer";
import { readFile, stat, writeFile } from "node:fs/promises";
import { messageOf } from "@skapi/protocol/errors";
import type { Result } from "@skapi/protocol/result";
import { MIB } from "@skapi/protocol/units";
import type { Guarded } from "../guarded.ts";
import type { Stop, Judgement } from "../judge.ts";
import { paced } from "@skapi/host/pace";
import { type Screen, stopFor } from "../screen.ts";
import { Windows, windowsOf } from "../strands.ts";
import { isDisguised, type Refused, replaceSpans, spansOf } from "../withhold.ts";
import { copiedFrom, keptBinaries } from "./copies.ts";
import { type ChangedFile, newTextOf } from "./file-text.ts";
import { archiveKind, newRoom } from "./unpack.ts";

const MAX_REWRITTEN = 16 * MIB;
/** So much of a file is also read beside its name, as a value is beside its key. */
const HEAD_CHARACTERS = 200;

let collator: Intl.Collator | undefined;

/** The collator's tables are loaded only once there are files to sort. */
function byPath(a: ChangedFile, b: ChangedFile): number {
  return (collator ??= new Intl.Collator("en", { numeric: true })).compare(a.path, b.path);
}

/** Reads the files as one text, and their names as another. Those that cannot be read are named. */
async function inspect<Skill extends Guarded, File extends ChangedFile>(
  screen: Screen<Skill>,
  files: readonly File[],
): Promise<{ verdict: Judgement<Skill>; unread: Map<File, string> }> {
  const unread = new Map<File, string>();
  const scan = await screen.newScan();
  if (scan === undefined) return { verdict: { ok: true, value: [] }, unread };
  const windows = new Windows();
  const room = newRoom();
  const names: string[] = [];
  const stems: string[] = [];
  const headed: string[] = [];
  for (const file of files) {
    const name = file.before === undefined ? file.path : "";
    let head = "";
    try {
      for await (const text of newTextOf(file, room)) {
        if (head.length < HEAD_CHARACTERS) head += text.slice(0, HEAD_CHARACTERS);
        await scan.read(windows.add(text));
      }
    } catch (error) {
      unread.set(file, messageOf(error));
    }
    if (name === "") continue;
    const stem = name.slice(name.lastIndexOf("/") + 1).replace(/\.\w{1,5}$/, "");
    names.push(name);
    stems.push(stem);
    headed.push(`${stem} ${head}`);
  }
  await scan.read([windows.last]);
  for (const texts of [names, stems, headed]) {
    await scan.read(windowsOf({ texts, strands: [[...texts.keys()]] }));
  }
  const what = files.length === 1 ? `the file ${files[0]!.path}` : "what the changed files hold";
  return { verdict: await screen.judge.decide(scan, what), unread };
}

/** Whether it is plain text that had any of the pieces, which are now withheld. */
async function rewrite(file: string, refused: readonly Refused[]): Promise<boolean> {
  if ((await stat(file)).size > MAX_REWRITTEN) return false;
  const bytes = await readFile(file);
  if (!isUtf8(bytes) || bytes.includes(0) || archiveKind(bytes)) return false;
  const text = bytes.toString();
  const spans = (await paced(spansOf({ texts: [text], strands: [[0]] }, refused))).get(0);
  if (spans !== undefined) await writeFile(file, replaceSpans(text, spans));
  return spans !== undefined;
}

/** Whether one file may leave, with what it has of the pieces withheld if that can be done. */
async function clearFile<Skill extends Guarded>(
  screen: Screen<Skill>,
  file: ChangedFile,
): Promise<Result<boolean, Stop>> {
  let { verdict } = await inspect(screen, [file]);
  if (verdict.ok && verdict.value.length > 0) {
    const first = verdict.value;
    if (await rewrite(file.file, first)) ({ verdict } = await inspect(screen, [file]));
    if (verdict.ok && verdict.value.some(({ piece }) => isDisguised(piece))) {
      return stopFor(verdict.value, `the file ${file.path}`);
    }
    if (verdict.ok) screen.noteWithheld(first.filter(({ piece }) => !isDisguised(piece)));
    screen.withheld.add(`a part of the file ${file.path}`);
  }
  return verdict.ok ? { ok: true, value: verdict.value.length === 0 } : verdict;
}

/** The files that may leave. A text file may be rewritten, and any other is left out instead. */
export async function clearFiles<Skill extends Guarded, File extends ChangedFile>(
  screen: Screen<Skill>,
  files: readonly File[],
): Promise<Result<File[], Stop>> {
  const leaving = new Set(files.toSorted(byPath));
  const leaveOut = (file: File, why: string): void => {
    leaving.delete(file);
    screen.withheld.add(`the whole file ${file.path}, since ${why}`);
  };
  const kept = keptBinaries(files.length > 0 ? screen.skills : []);
  for (const file of leaving) {
    const original = await copiedFrom(file.file, kept, screen.callersFiles);
    if (original !== undefined) leaveOut(file, `it is a copy of ${original}, which is not shared`);
  }
  // Again after each change, since a file that is left out joins its neighbours.
  for (let triedEach = false; leaving.size > 0;) {
    const { verdict, unread } = await inspect(screen, [...leaving]);
    if (!verdict.ok) return verdict;
    for (const [file, why] of unread) leaveOut(file, `it cannot be checked: ${why}`);
    if (unread.size > 0) continue;
    if (verdict.value.length === 0) break;
    if (triedEach) return stopFor(verdict.value, "what the changed files hold together");
    for (const file of leaving) {
      const cleared = await clearFile(screen, file);
      if (!cleared.ok) return cleared;
      if (!cleared.value) leaveOut(file, "nothing can be withheld from inside it");
    }
    triedEach = true;
  }
  return { ok: true, value: files.filter((file) => leaving.has(file)) };
}
