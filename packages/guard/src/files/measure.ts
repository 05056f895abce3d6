import { firstFew } from "@skapi/protocol/first-few";
import { messageOf } from "@skapi/protocol/errors";
import type { Guarded } from "../guarded.ts";
import type { Meter } from "../meter.ts";
import { type MeteredPiece, printsOfAll } from "../pieces.ts";
import { Stopped } from "../stop.ts";
import { Windows, windowsOf } from "../strands.ts";
import { copiedFrom, keptBinaries } from "./copies.ts";
import { type ChangedFile, newTextOf } from "./file-text.ts";
import { newRoom } from "./unpack.ts";

export interface MeasuredFiles<Skill extends Guarded> {
  pieces: MeteredPiece<Skill>[];
  /** A file that cannot leave without the owner, whatever its words. */
  obstacle: string | undefined;
  /** Whether a document among them could not be turned into text. */
  hasMissedText: boolean;
}

/** So much of a file is also read beside its name, as a value is beside its key. */
const HEAD_CHARACTERS = 200;
const MAX_NAMING_SCANS = 200;

let collator: Intl.Collator | undefined;

/** The collator's tables are loaded only once there are files to sort. */
function byPath(a: ChangedFile, b: ChangedFile): number {
  return (collator ??= new Intl.Collator("en", { numeric: true })).compare(a.path, b.path);
}

function nameOfAll(files: readonly ChangedFile[]): string {
  return files.length === 1 ? `the file ${files[0]!.path}` : "a changed file";
}

/** Reads the files as one text, and their names as another. It changes none of them. */
export async function measureFiles<Skill extends Guarded>(
  meter: Meter<Skill>,
  files: readonly ChangedFile[],
  callersFiles: Iterable<string>,
): Promise<MeasuredFiles<Skill>> {
  if (files.length === 0) return { pieces: [], obstacle: undefined, hasMissedText: false };
  const scan = await meter.newScan();
  const kept = keptBinaries(meter.skills);
  const windows = new Windows();
  const room = newRoom();
  const [names, stems, headed]: [string[], string[], string[]] = [[], [], []];
  let obstacle: string | undefined;
  for (const file of files.toSorted(byPath)) {
    const { path } = file;
    const original = await copiedFrom(file.file, kept, callersFiles);
    if (original !== undefined) obstacle ??= `the file ${path} is a copy of ${original}`;
    let head = "";
    try {
      for await (const text of scan.found.length > 0 ? newTextOf(file, room, "all") : []) {
        if (head.length < HEAD_CHARACTERS) head += text.slice(0, HEAD_CHARACTERS);
        await scan.read(windows.add(text));
      }
    } catch (error) {
      obstacle ??= `the file ${path} cannot be checked: ${messageOf(error)}`;
    }
    if (file.before !== undefined) continue;
    const stem = path.slice(path.lastIndexOf("/") + 1).replace(/\.\w{1,5}$/, "");
    names.push(path);
    stems.push(stem);
    headed.push(`${stem} ${head}`);
  }
  await scan.read([windows.last]);
  for (const texts of [names, stems, headed]) {
    await scan.read(windowsOf({ texts, strands: [[...texts.keys()]] }));
  }
  const pieces = await meter.piecesIn(scan, nameOfAll(files));
  return { pieces, obstacle, hasMissedText: room.hasMissedText };
}

/** A file that cannot be checked, or that would stop a call, may have some too. */
export async function hasUntypedText<Skill extends Guarded>(
  meter: Meter<Skill>,
  files: readonly ChangedFile[],
  callersFiles: Iterable<string>,
  typed: ReturnType<typeof printsOfAll>,
): Promise<boolean> {
  try {
    const { pieces, obstacle } = await measureFiles(meter, files, callersFiles);
    return obstacle !== undefined || pieces.some(({ prints }) => !prints.isSubsetOf(typed));
  } catch (error) {
    if (error instanceof Stopped) return true;
    throw error;
  }
}

/** Which of the files have any of these pieces. A piece may also lie across several. */
export async function nameFilesWith<Skill extends Guarded>(
  meter: Meter<Skill>,
  files: readonly ChangedFile[],
  sought: readonly MeteredPiece<Skill>[],
): Promise<string> {
  const prints = printsOfAll(sought);
  const paths: string[] = [];
  for (const file of prints.size > 0 && files.length > 1 ? files.slice(0, MAX_NAMING_SCANS) : []) {
    const { pieces } = await measureFiles(meter, [file], []);
    if (pieces.some((piece) => !piece.prints.isDisjointFrom(prints))) paths.push(file.path);
  }
  return paths.length > 0 ? `the file ${firstFew(paths)}` : nameOfAll(files);
}
