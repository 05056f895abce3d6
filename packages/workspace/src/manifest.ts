import { hash } from "node:crypto";
import { SkapiError } from "@skapi/protocol/errors";
import { parseJson } from "@skapi/protocol/json";
import { formatSize, KIB } from "@skapi/protocol/units";
import { type Content, DIGEST, type Listed, WORKSPACE_LIMITS } from "@skapi/protocol/wire/files";
import { pace } from "@skapi/host/pace";
import { PathSet } from "./paths.ts";

const MAX_LINE_BYTES = 4 * KIB;
const LINES_PER_CHUNK = 512;

export interface Entry extends Content {
  executable: boolean;
}

/** Every file of a workspace, by its path. */
export type Manifest = ReadonlyMap<string, Entry>;

/** What turns one manifest into another. A path with `null` is deleted. */
export type Difference = ReadonlyMap<string, Entry | null>;

export const NO_FILES: Manifest = new Map();
/** An empty list, for which its receiver asks nothing. */
export const NO_CHANGES: Listed = {
  list: { digest: hash("sha256", ""), size: 0 },
  files: 0,
  bytes: 0,
};

/** The other side's lists or bytes are not what it said, or break a rule. */
export class BadFiles extends SkapiError {
  constructor(what: string) {
    super("BAD_REPLY", what);
  }
}

export function isSame(a: Entry | null | undefined, b: Entry | null | undefined): boolean {
  return a?.digest === b?.digest && a?.size === b?.size && a?.executable === b?.executable;
}

export function inOrder<Value>(byPath: ReadonlyMap<string, Value>): Map<string, Value> {
  const paths = [...byPath.keys()].sort();
  return new Map(paths.values().map((path) => [path, byPath.get(path) as Value]));
}

export function differenceOf(from: Manifest, to: Manifest): Difference {
  const difference = new Map<string, Entry | null>();
  for (const [path, entry] of to) if (!isSame(from.get(path), entry)) difference.set(path, entry);
  for (const path of from.keys()) if (!to.has(path)) difference.set(path, null);
  return inOrder(difference);
}

export function withDifference(from: Manifest, difference: Difference): Manifest {
  const to = new Map(from);
  for (const [path, entry] of difference) {
    if (entry === null) to.delete(path);
    else to.set(path, entry);
  }
  return inOrder(to);
}

export function entriesOf(list: Difference): Entry[] {
  return [...list.values()].filter((entry) => entry !== null);
}

export function totalsOf(list: Difference): { files: number; bytes: number } {
  const entries = entriesOf(list);
  return { files: entries.length, bytes: entries.reduce((sum, { size }) => sum + size, 0) };
}

/** Which limit these are past. */
export function excessOf({ files, bytes }: { files: number; bytes: number }): string | undefined {
  if (files > WORKSPACE_LIMITS.files)
    return `more than ${WORKSPACE_LIMITS.files.toLocaleString("en")} files`;
  if (bytes > WORKSPACE_LIMITS.bytes) return `more than ${formatSize(WORKSPACE_LIMITS.bytes)}`;
  return undefined;
}

/** Throws unless every path is safe, and all can exist together. */
export async function checkPaths(manifest: Manifest): Promise<void> {
  const paths = new PathSet();
  for (const path of manifest.keys()) {
    const problem = paths.add(path);
    if (problem !== undefined) throw new BadFiles(`a path that is not allowed, since ${problem}`);
    await pace();
  }
}

/** A line of JSON for each path. The list must be in order, which makes its digest its own. */
export function* formatList(list: Difference): Generator<Buffer> {
  let lines: string[] = [];
  for (const [path, entry] of list) {
    const fields = entry === null ? [path] : [path, entry.digest, entry.size, entry.executable];
    if (lines.push(`${JSON.stringify(fields)}\n`) < LINES_PER_CHUNK) continue;
    yield Buffer.from(lines.join(""));
    lines = [];
  }
  yield Buffer.from(lines.join(""));
}

function parseLine(line: string): [string, Entry | null] {
  const fields = parseJson(line);
  const [path, digest, size, executable] = Array.isArray(fields) ? fields : [];
  if (typeof path === "string" && digest === undefined) return [path, null];
  if (
    typeof path === "string" &&
    typeof digest === "string" &&
    DIGEST.test(digest) &&
    typeof size === "number" &&
    Number.isSafeInteger(size) &&
    size >= 0 &&
    typeof executable === "boolean"
  )
    return [path, { digest, size, executable }];
  throw new BadFiles("a list of files that is unreadable");
}

/** Stops at the line that passes a limit. The paths are checked apart, by `checkPaths`. */
export async function parseList(text: Buffer): Promise<Difference> {
  const list = new Map<string, Entry | null>();
  const totals = { files: 0, bytes: 0 };
  let last = "";
  for (let start = 0; start < text.length; await pace()) {
    const end = text.indexOf("\n", start);
    const fits = end !== -1 && end - start <= MAX_LINE_BYTES;
    const [path, entry] = parseLine(fits ? text.toString("utf8", start, end) : "");
    if (path <= last) throw new BadFiles("a list of files that is out of order");
    list.set(path, entry);
    totals.files += Number(entry !== null);
    totals.bytes += entry?.size ?? 0;
    const excess = excessOf(totals) ?? excessOf({ files: list.size - totals.files, bytes: 0 });
    if (excess !== undefined) throw new BadFiles(`a list of ${excess}`);
    [last, start] = [path, end + 1];
  }
  return list;
}
