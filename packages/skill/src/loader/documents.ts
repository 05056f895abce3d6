// The text of a skill's own PDF and Office files. A model reads only those that the guard knows.

import { join } from "node:path";
import { DOCUMENT_FAULTS, type DocumentFault } from "@skapi/documents/fault";
import { documentKindOf } from "@skapi/documents/kind";
import { readableTextOf } from "@skapi/documents/readable";
import type { PrivateText } from "@skapi/guard/guarded";
import type { Result } from "@skapi/protocol/result";
import { formatSize, MIB } from "@skapi/protocol/units";
import type { FolderSnapshot } from "../skill.ts";
import { isPackaged, readFromSnapshot } from "./folder.ts";

const MAX_LENGTH = 16 * MIB;
/** With less, a copy has too few words for the guard to count. As a binary file it is known whole. */
const LEAST_LENGTH = 100;

/** By digest, with the one that was used last at the end. */
const known = new Map<string, Result<string, DocumentFault>>();

async function textOf(
  digest: string,
  read: () => Uint8Array,
): Promise<Result<string, DocumentFault>> {
  const text = known.get(digest) ?? (await readableTextOf(Buffer.from(read())));
  known.delete(digest);
  known.set(digest, text);
  let room = 2 * MAX_LENGTH;
  for (const [key, one] of [...known].toReversed()) {
    room -= key.length + (one.ok ? one.value.length : 0);
    if (room < 0) known.delete(key);
  }
  return text;
}

export interface OwnDocuments {
  /** Also of those that cannot be read. */
  names: Set<string>;
  texts: PrivateText[];
}

export async function ownDocuments(
  root: string,
  snapshot: FolderSnapshot,
  warnings: string[],
): Promise<OwnDocuments> {
  const found: OwnDocuments = { names: new Set(), texts: [] };
  let room = MAX_LENGTH;
  for (const [source, digest] of snapshot.files) {
    if (isPackaged(source) || digest.startsWith("link:")) continue;
    const held = snapshot.contents.get(source);
    const path = snapshot.copies ? join(snapshot.copies, digest) : join(root, source);
    const file = held ? Buffer.from(held.buffer, held.byteOffset, held.length) : path;
    if ((await documentKindOf(file)) === "no document") continue;
    found.names.add(source);
    const text = await textOf(digest, () => readFromSnapshot(root, snapshot, source));
    const warn = (why: string): void =>
      void warnings.push(`A model cannot read ${source}: ${why}.`);
    if (!text.ok) warn(DOCUMENT_FAULTS[text.error]);
    else if (text.value.length < LEAST_LENGTH) warn("it has little or no text");
    else if (text.value.length > room)
      warn(`the skill's documents have over ${formatSize(MAX_LENGTH)} of text`);
    else {
      room -= text.value.length;
      found.texts.push({ source, kind: "prose", text: text.value });
    }
  }
  return found;
}
