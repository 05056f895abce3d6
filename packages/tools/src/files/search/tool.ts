// Glob and Grep, over any place that the model may read.

import { mkdirSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { resultLength } from "@skapi/agent/conversation";
import { errnoOf } from "@skapi/host/files";
import { pace } from "@skapi/host/pace";
import { unlessThrown } from "@skapi/protocol/result";
import { SECOND } from "@skapi/protocol/units";
import pLimit from "p-limit";
import type { Call, Frame } from "../../call.ts";
import type { Tool } from "../../gate.ts";
import { ownFile, ownFilesUnder } from "../own-files.ts";
import {
  decidePath,
  MOUNTS,
  nothingAt,
  type PathInput,
  type Place,
  type Placed,
} from "../places.ts";
import {
  type FilePermit,
  FOOTER_LENGTH,
  placeToRead,
  READING,
  realFile,
  statOf,
} from "../reading.ts";
import { fixedFolder, syntaxNote } from "./globs.ts";
import { unsearchedNotes, grepLines, type GrepQuery } from "./grep.ts";
import { Complaint, type Searching } from "./ripgrep.ts";
import { TextReader } from "./texts.ts";
import { Copies, filesOf, type FileChoice, type SearchedTree } from "./tree.ts";

export const USUAL_RESULTS = 500;
const SEARCH_TIME_MS = 30 * SECOND;
/** Of a result, for the notes on what was not searched. */
const NOTES_SHARE = 0.25;

interface Search extends PathInput, FileChoice {
  /** Glob has none. */
  grep?: GrepQuery | undefined;
}

interface Found {
  lines: string[];
  /** How many came, with those that the offset skips. */
  count: number;
  hasMore: boolean;
}

const fewAtOnce = pLimit(4);
const lastReaders = new WeakMap<Call, TextReader>();

/** Whether `Read` would open this path, on the owner's disk. The skill's own folder is a place of its own. */
function isOpen(frame: Frame, path: string): boolean {
  const decided = unlessThrown(() => decidePath(frame, "read", { path, start: "skill" }));
  return decided?.place.area === "owner" && decided.verdict !== "halt";
}

async function treeOf(
  frame: Frame,
  place: Place,
  copies: Copies,
  needsText: boolean,
): Promise<SearchedTree> {
  const top = place.shown === "." ? "" : place.shown.replace(/\/*$/, "/");
  const shown = (name: string): string => top + name;
  let real: string;
  if (place.area === "skill") {
    // The skill's folder may have been edited, and has files that the model may not read.
    real = copies.pathOf("skill");
    if (place.name === MOUNTS.skill) mkdirSync(real);
    for (const [full, inner] of ownFilesUnder(frame, place.name)) {
      copies.add(join("skill", inner), needsText ? ownFile(frame, full) : "");
      await pace();
    }
  } else real = realFile(frame, { place });
  const stats = statOf(real);
  if (stats?.isFile())
    return { dir: dirname(real), only: basename(real), shown: () => place.shown };
  if (!stats?.isDirectory()) throw nothingAt(place.shown);
  const mayRead = (name: string): boolean => isOpen(frame, join(real, name));
  return { dir: real, shown, mayRead: place.area === "owner" ? mayRead : undefined };
}

async function gather(
  lines: AsyncIterable<string> | Iterable<string>,
  found: Found,
  { offset = 0, limit = USUAL_RESULTS }: Partial<GrepQuery>,
  maxLength: number,
): Promise<void> {
  let room = maxLength;
  for await (const line of lines) {
    if (found.count++ < offset) continue;
    room -= line.length + 1;
    found.hasMore = found.lines.length === limit || (room < 0 && found.lines.length > 0);
    if (found.hasMore) return;
    found.lines.push(line);
  }
}

async function searchIn(
  frame: Frame,
  place: Place,
  search: Search,
): Promise<{ found: Found; notes: string[] }> {
  const { call } = frame;
  const { grep } = search;
  const maxLength = resultLength(call.binding.config, frame.skill) - FOOTER_LENGTH;
  // In the home, no other skill's authority reaches the copies.
  await using copies = new Copies(unlessThrown(() => call.binding.jailStore));
  const tree = await treeOf(frame, place, copies, grep !== undefined);
  const timeout = AbortSignal.timeout(SEARCH_TIME_MS);
  const signal = AbortSignal.any([call.signal, timeout]);
  const searching: Searching = { dir: tree.dir, signal, hasGaps: false };
  const found: Found = { lines: [], count: 0, hasMore: false };
  const gaps = new Map<string, string[]>();
  const notes: string[] = [];
  try {
    if (grep === undefined) {
      const names = await filesOf(searching, tree, search);
      await gather(names.values().map(tree.shown), found, {}, maxLength);
      if (found.hasMore)
        notes.push(`[There are ${names.length} in all. Narrow the pattern or the path.]`);
    } else {
      const reader = new TextReader(grep, signal, lastReaders.get(call));
      lastReaders.set(call, reader);
      const lines = grepLines(
        Object.assign(searching, { tree, copies, reader, gaps }),
        search,
        grep,
      );
      await gather(lines, found, grep, maxLength * (1 - NOTES_SHARE));
      if (found.hasMore)
        notes.push(`[There are more. Go on at offset ${found.count - 1}, or narrow the search.]`);
    }
  } catch (error) {
    call.signal.throwIfAborted();
    // A part would depend on the machine's speed.
    if (timeout.aborted)
      throw new Error("The search took too long. Use a simpler pattern, or a narrower path.", {
        cause: error,
      });
    throw error;
  }
  if (searching.hasGaps)
    notes.push(
      "[Some files were not fully searched: they cannot be read, or the pattern is too complex.]",
    );
  return { found, notes: [...notes, ...unsearchedNotes(gaps)] };
}

/** For `references/*.md`, where only the skill has such a folder. */
function amongOwnFiles(frame: Frame, search: Search): [Place, Search] | undefined {
  const [glob = "", ...others] = search.globs;
  const path = fixedFolder(glob);
  if (others.length > 0 || !/^[^!/.~$]/.test(path)) return undefined;
  const { place } = decidePath(frame, "read", { ...search, path });
  if (place.area !== "workspace") return undefined;
  const own = placeToRead(frame, { ...search, path }, place).place;
  const globs = [glob.slice(path.length - 1)];
  return own.area === "workspace" ? undefined : [own, { ...search, globs }];
}

/** So that a glob or a quote that missed is not taken for a text that is absent. */
async function whyNothing(frame: Frame, place: Place, search: Search): Promise<string[]> {
  const { globs, type, grep } = search;
  const picks = async (some: string[]): Promise<boolean> =>
    (await searchIn(frame, place, { ...search, globs: some, grep: undefined })).found.count > 0;
  const isNarrowed = globs.length > 0 || type !== undefined;
  if (!isNarrowed || (grep !== undefined && (await picks(globs))))
    return grep?.pattern.match(/\w'\w/)
      ? ["[' does not match a curly quote. A . matches both.]"]
      : [];
  const notes = [...syntaxNote(globs), ...(grep ? ["[The glob or the type picks no file.]"] : [])];
  const anchored = globs.find((glob) => glob.startsWith("/"));
  const inFolders = globs.map((glob) => `${glob.includes("/") ? "" : "**/"}${glob}/**`);
  if (
    globs.every((glob) => /^[^!].*(?<!\/|\*\.\w+)$/.test(glob)) &&
    globs.length > 0 &&
    (await picks(inFolders))
  )
    notes.push("[It matches only folders. Add /** for their files.]");
  else if (anchored) notes.push(`[It looked for ${posix.join(place.shown, anchored)}.]`);
  return notes;
}

async function answerOf({ frame, input, decision }: FilePermit<Search>): Promise<string> {
  const { place } = placeToRead(frame, input, decision.place);
  const first = await searchIn(frame, place, input);
  const own = first.found.count === 0 && place.shown === "." && amongOwnFiles(frame, input);
  const [where, search] = own || [place, input];
  const { found, notes } = own ? await searchIn(frame, where, search) : first;
  if (found.count === 0)
    return ["Nothing matches.", ...(await whyNothing(frame, where, search)), ...notes].join("\n");
  if (found.lines.length === 0) notes.unshift(`There are only ${found.count} results.`);
  return [...found.lines, ...notes].join("\n");
}

export const SEARCH: Tool<Search, Placed, string> = {
  ...READING,
  flows: () => ({ path: "stays", start: "stays", globs: "stays", type: "stays", grep: "stays" }),
  run: (permit) =>
    fewAtOnce(() => answerOf(permit)).catch((error: unknown) => {
      if (error instanceof Complaint && error.message.startsWith("unrecognized file type"))
        throw new Error(`ripgrep has no type ${permit.input.type}. Give "glob", such as *.ts.`);
      // The system's errors name real paths.
      if (error instanceof Error && "syscall" in error)
        throw new Error(`The search could not be finished: ${errnoOf(error)}.`);
      throw error;
    }),
};
