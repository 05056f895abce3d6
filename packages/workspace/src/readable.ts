// What of a file a diff can show.

import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { isBinary, markedEncoding, spellOut } from "@skapi/host/text";
import { MIB } from "@skapi/protocol/units";
import iconv from "iconv-lite";
import type { Blobs } from "./blobs.ts";
import type { FileChange } from "./changes.ts";
import type { Entry } from "./manifest.ts";

const MAX_SHOWN_FILE_BYTES = 2 * MIB;
export const UNKNOWN_ENCODING = "an unknown encoding";

/**
 * All that has no shape, but for what joins the letters of some scripts and of emoji. The
 * exceptions come last, or they would be tried at every character.
 */
const INVISIBLE =
  /[\p{Cc}\p{Default_Ignorable_Code_Point}](?<![\t\n\f\r]|\uFE0E|\uFE0F|^\uFEFF)(?!(?<=\P{ASCII}[\u200C\u200D])\P{ASCII})/gu;

export interface ShownText {
  text: string;
  encoding: string;
}

export type Readable =
  | { old: ShownText | undefined; now: ShownText | undefined; obstacle?: undefined }
  | { obstacle: "Too much to show" | "A binary file" };

function shownTextOf(bytes: Buffer): ShownText | undefined {
  const marked = markedEncoding(bytes) ?? "utf-8";
  if (marked !== "utf-8") {
    const text = iconv.decode(bytes, marked);
    return text.includes("\uFFFD") ? undefined : { text, encoding: marked.toUpperCase() };
  }
  if (isBinary(bytes)) return undefined;
  if (isUtf8(bytes)) return { text: bytes.toString(), encoding: "UTF-8" };
  return { text: spellOut(bytes), encoding: UNKNOWN_ENCODING };
}

export function readableOf({ before, after }: FileChange, blobs: Blobs): Readable {
  if (Math.max(before?.size ?? 0, after?.size ?? 0) > MAX_SHOWN_FILE_BYTES)
    return { obstacle: "Too much to show" };
  const read = (entry: Entry | undefined): ShownText | undefined =>
    entry && shownTextOf(readFileSync(blobs.pathOf(entry.digest)));
  const [old, now] = [read(before), read(after)];
  return (before && !old) || (after && !now) ? { obstacle: "A binary file" } : { old, now };
}

/** Whether the same text would be other bytes. Any encoding but a wide one has ASCII in common. */
export function changesEncoding(old: ShownText | undefined, now: ShownText): boolean {
  const from = old?.encoding ?? "UTF-8";
  const wasAscii = from === "UTF-8" && !/\P{ASCII}/u.test(old?.text ?? "");
  return from !== now.encoding && !(wasAscii && now.encoding === UNKNOWN_ENCODING);
}

/** Why reading the diff would not be enough, or undefined if it would. */
export function cautionOfContent(change: FileChange, blobs: Blobs): string | undefined {
  if (change.before?.executable || change.after?.executable) return "an executable";
  const readable = readableOf(change, blobs);
  if (readable.obstacle === "Too much to show") return "too large for the diff to show";
  if (readable.obstacle !== undefined) return "a binary file, which the diff cannot show";
  const { old, now } = readable;
  if (now === undefined) return undefined;
  if (changesEncoding(old, now)) return `turned into ${now.encoding}, which the diff cannot show`;
  const invisible = (shown: ShownText | undefined): Map<string, string[]> =>
    Map.groupBy(shown?.text.match(INVISIBLE) ?? [], (character) => character);
  const had = invisible(old);
  const gains = invisible(now)
    .entries()
    .some(([one, all]) => all.length > (had.get(one)?.length ?? 0));
  return gains ? "given characters that cannot be seen" : undefined;
}
