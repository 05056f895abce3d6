// A file that is not text has no words to look for, so it is known only whole.

import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { coversName } from "../covers.ts";
import type { Guarded } from "../guarded.ts";

/** Smaller files are alike by chance. */
const LEAST_BYTES = 64;
/** There is more to one than its words. */
const DOCUMENT = /\.(?:pdf|docx|xlsx|pptx)$/i;

async function digestOf(file: string): Promise<string> {
  const digest = createHash("sha256");
  for await (const chunk of createReadStream(file)) digest.update(chunk as Buffer);
  return digest.digest("hex");
}

/** The skills' files that are not quotable, and are documents or no text at all, by digest. */
export function keptBinaries(skills: Iterable<Guarded>): Map<string, string> {
  const kept = new Map<string, string>();
  const open: string[] = [];
  for (const { files, privateTexts, marks, permitted } of skills) {
    const texts = new Set(
      privateTexts.map(({ source }) => source).filter((name) => !DOCUMENT.test(name)),
    );
    for (const [name, digest] of files) {
      const isMarked = (list: readonly string[]): boolean =>
        list.some((mark) => coversName(mark, name));
      if (isMarked([...marks.quotable, ...permitted.share]) && !isMarked(marks.private))
        open.push(digest);
      else if (!texts.has(name)) kept.set(digest, name);
    }
  }
  for (const digest of open) kept.delete(digest);
  return kept;
}

/** The name of the kept file that this is a copy of, unless the caller sent one too. */
export async function copiedFrom(
  file: string,
  kept: ReadonlyMap<string, string>,
  callersFiles: Iterable<string>,
): Promise<string | undefined> {
  if (kept.size === 0) return undefined;
  const { size } = await stat(file);
  if (size < LEAST_BYTES) return undefined;
  const digest = await digestOf(file);
  if (!kept.has(digest)) return undefined;
  for (const own of callersFiles) {
    if ((await stat(own)).size === size && (await digestOf(own)) === digest) return undefined;
  }
  return kept.get(digest);
}
