// Grep searches a file as Read shows it. Where that is not its bytes, ripgrep gets a copy.

import { isAscii } from "node:buffer";
import { hash } from "node:crypto";
import { closeSync, constants, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { DOCUMENT_FAULTS } from "@skapi/documents/fault";
import { documentKindOf } from "@skapi/documents/kind";
import { viewOfDocument } from "@skapi/documents/readable";
import { isBinary, isWide } from "@skapi/host/text";
import { unlessThrown } from "@skapi/protocol/result";
import { KIB, MIB } from "@skapi/protocol/units";
import { searchable } from "../encoding.ts";
import { linesOf } from "../text.ts";

const MAX_SEARCHED_BYTES = 64 * MIB;
/** Each takes a process of its own some tenths of a second. */
const MAX_SEARCHED_DOCUMENTS = 20;
const HEAD_BYTES = 8 * KIB;
const MAY_BE_DOCUMENT = /^PK|^\xD0\xCF|%PDF-/;

export interface TextAsked {
  pattern: string;
  encoding: string | undefined;
}

export interface SearchedText {
  /** Undefined if the file can be searched as it is. */
  parts?: { text: string; page?: number }[] | undefined;
  /** Why a match may be missed. */
  gap?: string | undefined;
}

/** ASCII is found in most encodings, and has one spelling. */
export function goesBeyondAscii({ pattern, encoding }: TextAsked): boolean {
  return encoding !== undefined || /\P{ASCII}|\\[xuUpP]/u.test(pattern);
}

function contentOf(path: string): Buffer | "binary" | "large" {
  const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const room = Buffer.allocUnsafe(HEAD_BYTES);
    const head = room.subarray(0, readSync(file, room, 0, HEAD_BYTES, 0));
    if (head.length < HEAD_BYTES) return head;
    // A character that is cut in two must not make it look binary.
    const lines = head.subarray(0, head.findLastIndex((byte) => byte < 0x80) + 1);
    if (isBinary(lines) && !isWide(head) && !MAY_BE_DOCUMENT.test(head.toString("latin1", 0, KIB)))
      return "binary";
    return fstatSync(file).size > MAX_SEARCHED_BYTES ? "large" : readFileSync(file);
  } finally {
    closeSync(file);
  }
}

/** A PDF comes page by page, since Read counts its lines within the pages that it is asked for. */
async function documentText(
  bytes: Buffer,
  isPdf: boolean,
  signal: AbortSignal,
): Promise<SearchedText> {
  const view = await viewOfDocument(bytes, { pictures: 0 }, signal);
  signal.throwIfAborted();
  if (!view.ok) return { parts: [], gap: DOCUMENT_FAULTS[view.error] };
  const { text } = view.value;
  if (!isPdf) return { parts: [{ text }] };
  const pages = text.split(/^(?=\[Page \d+(?:\]| is a picture, .*)$)/m);
  return {
    parts: pages.map((page) => ({ text: page, page: Number(/\d+/.exec(page)?.[0]) })),
    gap: /^\[Page \d+ is a picture/m.test(text) ? "some pages are pictures" : undefined,
  };
}

/** Reads the files of one search. */
export class TextReader {
  readonly #asked: TextAsked;
  readonly #signal: AbortSignal;
  /** The documents of the last search, by digest: a model tends to search the same again. */
  readonly #known: ReadonlyMap<string, SearchedText>;
  readonly documents = new Map<string, SearchedText>();

  constructor(asked: TextAsked, signal: AbortSignal, last?: TextReader) {
    this.#asked = asked;
    this.#signal = signal;
    this.#known = last?.documents ?? new Map();
  }

  async read(path: string): Promise<SearchedText> {
    const bytes = unlessThrown(() => contentOf(path));
    if (bytes === undefined) return { parts: [], gap: "it cannot be read" };
    if (bytes === "large") return { parts: [], gap: "it is too large" };
    if (bytes === "binary") return { parts: [] };
    const kind = await documentKindOf(bytes);
    if (kind === "no document") return this.#plain(bytes);

    const digest = hash("sha256", bytes);
    if (!this.documents.has(digest) && this.documents.size === MAX_SEARCHED_DOCUMENTS)
      return {
        parts: [],
        gap: `one search takes ${MAX_SEARCHED_DOCUMENTS} documents, so narrow the glob or the path`,
      };
    const text =
      this.documents.get(digest) ??
      this.#known.get(digest) ??
      (await documentText(bytes, kind === "pdf", this.#signal));
    this.documents.set(digest, text);
    return text;
  }

  #plain(bytes: Buffer): SearchedText {
    if (isAscii(bytes) && !bytes.includes(0) && !bytes.includes("\r")) return {};
    const { pattern, encoding } = this.#asked;
    const found = searchable(bytes, encoding);
    if (found === undefined) return { parts: [] };
    const mayMiss = !found.known && (/\P{ASCII}/u.test(pattern) || found.text.includes("\0"));
    const form = pattern === pattern.normalize() ? "NFC" : "NFD";
    // Read shows no CR at a line's end, but a pattern may ask for just that.
    const hidesCr = found.text.includes("\r") && !/\\r|\\x0d/i.test(pattern);
    const lines = hidesCr ? `${linesOf(found.text).join("\n")}\n` : found.text;
    const text = /\P{ASCII}/u.test(pattern) ? lines.normalize(form) : lines;
    return {
      parts: Buffer.from(text).equals(bytes) ? undefined : [{ text }],
      gap: mayMiss ? 'it is not UTF-8, so give "encoding"' : undefined,
    };
  }
}
