// A folder of Agent Skills, in which skapi touches only the files that it wrote and nobody has edited.

import { hash } from "node:crypto";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
} from "node:fs";
import { basename, join } from "node:path";
import { writePrivateFile } from "@skapi/host/files";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { INSTALL_RECORD } from "@skapi/protocol/installed";
import { isJsonObject, parseJson } from "@skapi/protocol/json";
import type { RunFlags } from "../run-flags.ts";
import { type LocalSkill, programFile } from "./local-skill.ts";

/** What `install` fixes for every call of a skill, and its agent cannot change. */
export interface FixedCall {
  peer: PeerName;
  skill: string;
  /** With full paths. */
  runs?: RunFlags | undefined;
}

/** Stored as JSON, with each file's digest. One of release 2 has no `skill`. */
interface InstallRecord extends Omit<FixedCall, "skill">, Partial<Pick<FixedCall, "skill">> {
  home: string;
  files: Record<string, string>;
}

export interface Installed {
  skills: { name: string; path: string }[];
  removed: { name: string; path: string }[];
  skipped: { name: string; reason: string }[];
}

export function readRecord(folder: string): InstallRecord | undefined {
  const path = join(folder, INSTALL_RECORD);
  if (!existsSync(path) || !lstatSync(folder).isDirectory()) return undefined;
  const record = parseJson(readFileSync(path, "utf8"));
  if (!isJsonObject(record) || !isJsonObject(record["peer"]) || !isJsonObject(record["files"]))
    return undefined;
  // A project's skills may come from a clone, so a record can name only what is beside it.
  const isBeside = Object.keys(record["files"]).every((file) => file === basename(file));
  return isBeside ? (record as unknown as InstallRecord) : undefined;
}

function digestsOf(files: LocalSkill["files"]): InstallRecord["files"] {
  return Object.fromEntries(
    Object.entries(files).map(([file, text]) => [file, hash("sha256", text)]),
  );
}

/** The first file that is there, and has none of the digests that are given for it. */
function editedFile(folder: string, ...versions: InstallRecord["files"][]): string | undefined {
  return versions.flatMap(Object.keys).find((file) => {
    const stats = lstatSync(join(folder, file), { throwIfNoEntry: false });
    const digest = stats?.isFile() && hash("sha256", readFileSync(join(folder, file)));
    return stats !== undefined && versions.every((files) => files[file] !== digest);
  });
}

function remove(folder: string, record: InstallRecord): void {
  for (const file of [...Object.keys(record.files), INSTALL_RECORD])
    rmSync(join(folder, file), { force: true });
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}

function write(
  folder: string,
  files: LocalSkill["files"],
  record: InstallRecord,
  old?: InstallRecord,
): void {
  const save = (): void => writePrivateFile(join(folder, INSTALL_RECORD), JSON.stringify(record));
  // First in a new folder, so that one which a crash left half written is still known as skapi's.
  if (mkdirSync(folder, { recursive: true }) !== undefined) save();
  for (const [file, text] of Object.entries(files)) writePrivateFile(join(folder, file), text);
  chmodSync(join(folder, programFile(folder)), 0o700);
  for (const file of Object.keys(old?.files ?? {}))
    if (!(file in files)) rmSync(join(folder, file), { force: true });
  save();
}

/** False if it has these files already, or one was edited. */
export function rewriteSkill(
  folder: string,
  old: InstallRecord,
  wanted: LocalSkill["files"],
): boolean {
  const files = digestsOf(wanted);
  if (JSON.stringify(files) === JSON.stringify(old.files)) return false;
  if (editedFile(folder, old.files, files) !== undefined) return false;
  write(folder, wanted, { ...old, files }, old);
  return true;
}

/** Makes what this home has installed of one peer equal `wanted`. A removed peer has only a name. */
export function installSkills(
  dir: string,
  home: string,
  peer: PeerName,
  wanted: LocalSkill[],
): Installed {
  const done: Installed = { skills: [], removed: [], skipped: [] };
  const present = existsSync(dir) ? readdirSync(dir) : [];
  for (const name of new Set([...wanted.map((skill) => skill.name), ...present])) {
    const path = join(dir, name);
    const skill = wanted.find((one) => one.name === name);
    const found = present.includes(name) ? readRecord(path) : undefined;
    const isSamePeer = peer.id ? found?.peer.id === peer.id : found?.peer.name === peer.name;
    const record = found?.home === home && isSamePeer ? found : undefined;
    const files = digestsOf(skill?.files ?? {});
    const edited = record && editedFile(path, record.files, files);
    if (edited !== undefined) {
      done.skipped.push({
        name,
        reason: `${join(path, edited)} was edited. Delete its folder to start afresh`,
      });
    } else if (skill === undefined) {
      if (record === undefined) continue;
      remove(path, record);
      done.removed.push({ name, path });
    } else if (record === undefined && present.includes(name)) {
      done.skipped.push({ name, reason: `${path} exists, and was not written for this peer` });
    } else {
      write(path, skill.files, { home, peer, skill: skill.skill, runs: skill.runs, files }, record);
      done.skills.push({ name, path });
    }
  }
  return done;
}
