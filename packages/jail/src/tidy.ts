import { isUtf8 } from "node:buffer";
import { execFile } from "node:child_process";
import {
  chmodSync,
  closeSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  type Stats,
  unlinkSync,
} from "node:fs";
import { promisify } from "node:util";
import { errnoOf } from "@skapi/host/files";
import { KIB } from "@skapi/protocol/units";
import { pacer } from "@skapi/host/pace";
import { O_PATH } from "./linux-pipes.ts";

/** Even an empty file or folder takes room, so their number is bounded too. */
const LEAST_ENTRY_BYTES = 4 * KIB;
/** Well within what every system call takes. */
const LONGEST_PATH_BYTES = 900;
const MOST_LINKS = 10_000;
/** To read the clock at each would add a tenth to a walk. */
const ENTRIES_A_STEP = 32;
const SET_ID_BITS = 0o6000;

/** Bytes only where a program has chosen a name that is not UTF-8, since text is much faster. */
type Path = string | Buffer;

export interface Tidied {
  /** Past its limit if it is over that, or too deep to be measured. It is then only partly tidied. */
  bytes: number;
  /** The files that were made or changed, as relative paths. */
  written: string[];
  /** Pipes, sockets and the like. */
  removed: string[];
  /** They are removed too. */
  links: { name: string; target: string }[];
}

/** The system's own tools reach any depth, which Node's do not. */
export async function removeTree(path: string): Promise<void> {
  const script = 'chmod -R u+rwX "$0"; rm -rf "$0"';
  await promisify(execFile)("/bin/sh", ["-c", script, path]);
}

function giveOwner(path: Path, { mode }: Stats, rights: number): void {
  const wanted = (mode & 0o7777 & ~SET_ID_BITS) | rights;
  if (wanted === (mode & 0o7777)) return;
  if (process.platform !== "linux") return chmodSync(path, wanted);
  // A running program may since have put a link on the way, to something of the owner's.
  const held = openSync(path, O_PATH);
  try {
    const link = `/proc/self/fd/${held}`;
    if (readlinkSync(link, "buffer").equals(Buffer.from(path))) chmodSync(link, wanted);
  } finally {
    closeSync(held);
  }
}

function pathsIn(folder: Path): Path[] {
  if (typeof folder === "string") {
    const names = readdirSync(folder);
    if (!names.some((name) => name.includes("\ufffd")))
      return names.map((name) => `${folder}/${name}`);
  }
  return readdirSync(folder, "buffer").map((name) => {
    const path = Buffer.concat([Buffer.from(folder), Buffer.from("/"), name]);
    return isUtf8(path) ? path.toString() : path;
  });
}

/** No character takes more than three bytes, so most paths need no count. */
function isTooLong(path: Path, most: number): boolean {
  return 3 * path.length > most && Buffer.byteLength(path) > most;
}

/** Adds up the room that a folder takes, and gives up past `most`. */
async function walk(
  root: string,
  most: number,
  onFile: (path: Path, stats: Stats) => void,
): Promise<number> {
  const pause = pacer();
  const waiting: Path[] = [root];
  let [bytes, seen] = [0, 0];
  for (let path = waiting.pop(); path && bytes <= most; path = waiting.pop()) {
    if (isTooLong(path, root.length + LONGEST_PATH_BYTES)) return Infinity;
    try {
      const stats = lstatSync(path);
      bytes += Math.max(stats.size, LEAST_ENTRY_BYTES);
      if (stats.isDirectory()) {
        giveOwner(path, stats, 0o700);
        for (const inner of pathsIn(path)) waiting.push(inner);
      } else onFile(path, stats);
    } catch (error) {
      // A running program may delete what was just listed. Any other failure could hide files.
      if (!["ENOENT", "ENOTDIR"].includes(errnoOf(error) ?? "")) return Infinity;
    }
    const paused = ++seen % ENTRIES_A_STEP === 0 && pause();
    if (paused) await paused;
  }
  return bytes;
}

export function measure(workspace: string, most: number): Promise<number> {
  return walk(realpathSync(workspace), most, () => {});
}

/** Leaves only plain files and folders that their owner can use. No program may be running. */
export async function tidy(workspace: string, most: number, sinceMs: number): Promise<Tidied> {
  const written: string[] = [];
  const removed: string[] = [];
  const links: Tidied["links"] = [];
  const root = realpathSync(workspace);
  const bytes = await walk(root, most, (path, stats) => {
    // A name that is not text could be neither scanned nor sent.
    const isNamed = typeof path === "string";
    if (stats.isFile() && isNamed) {
      giveOwner(path, stats, 0o600);
      if (stats.ctimeMs >= sinceMs) written.push(path.slice(root.length + 1));
    } else {
      const name = path.toString().slice(root.length + 1);
      if (stats.isSymbolicLink() && isNamed && links.length < MOST_LINKS)
        links.push({ name, target: readlinkSync(path) });
      else removed.push(name);
      unlinkSync(path);
    }
  });
  return { bytes, written, removed, links };
}
