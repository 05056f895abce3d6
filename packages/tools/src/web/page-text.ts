// What a model is shown of a page.

import { DOCUMENT_FAULTS } from "@skapi/documents/fault";
import { textOfPage, viewOfDocument } from "@skapi/documents/readable";
import { formatSize, MIB } from "@skapi/protocol/units";
import type { Downloaded } from "./download.ts";
import { MAX_URL_LENGTH } from "./urls-in.ts";

const MAX_TEXT_LENGTH = 2 * MIB;
const HEADER_LENGTH = 300;
/** What tells how a page is indexed, kept and secured. Others may tell the owner's own address. */
const SHOWN_HEADERS = [
  "content-type",
  "content-language",
  "content-encoding",
  "last-modified",
  "cache-control",
  "link",
  "x-robots-tag",
  "strict-transport-security",
  "content-security-policy",
  "x-frame-options",
  "retry-after",
];
const MOST_PLACES = 5;

async function bodyOf({ bytes, headers, url }: Downloaded, signal: AbortSignal): Promise<string> {
  const document = await viewOfDocument(bytes, { pictures: 0 }, signal);
  if (document.ok) return document.value.text;
  if (document.error !== "no document")
    return `[It cannot be read: ${DOCUMENT_FAULTS[document.error]}.]`;
  const source = { url: url.href, type: headers.get("content-type") ?? "" };
  const page = await textOfPage(bytes, source, signal);
  if (!page.ok) return `[It cannot be read: it is ${page.error}.]`;
  return page.value ?? "[It is not text.]";
}

/** How it was answered, and then its content. */
export async function pageText(page: Downloaded, signal: AbortSignal): Promise<string> {
  const { url, status, headers, redirects, bytes } = page;
  const body = await bodyOf(page, signal);
  return [
    ...redirects.map((one) => `Redirect ${one.status} from: <${one.from.href}>`),
    `URL: <${url.href}>`,
    `Status: ${status}, with ${formatSize(bytes.length)}`,
    ...SHOWN_HEADERS.filter((name) => headers.has(name)).map(
      (name) => `${name}: ${headers.get(name)?.slice(0, HEADER_LENGTH)}`,
    ),
    "",
    body.length > MAX_TEXT_LENGTH
      ? `${body.slice(0, MAX_TEXT_LENGTH).toWellFormed()}\n[The rest is too long to keep.]`
      : body,
  ].join("\n");
}

/** Where a part ends: after a line or else a word, so that no URL is split. */
export function endOfPart(text: string, offset: number, length: number): number {
  const end = offset + length;
  if (end >= text.length) return text.length;
  const from = end - Math.min(MAX_URL_LENGTH, Math.floor(length / 2));
  const tail = text.slice(from, end);
  const last = ["\n", " ", ">", '"'].map((mark) => tail.lastIndexOf(mark)).find((at) => at >= 0);
  return last === undefined ? end : from + last + 1;
}

/** The offsets of the lines outside `shown` that have most of a prompt's words. Rare words count more. */
export function placesOf(text: string, prompt: string, shown: [number, number]): number[] {
  const words = [...new Set(prompt.toLowerCase().match(/[\p{L}\d]{3,}/gu))].slice(0, 32);
  const counts = new Map<string, number>();
  const lines = Array.from(text.matchAll(/.{1,2000}/g), ({ 0: line, index }) => {
    const lower = line.toLowerCase();
    const found = words.filter((word) => lower.includes(word));
    for (const word of found) counts.set(word, (counts.get(word) ?? 0) + 1);
    return { index, found };
  });
  return lines
    .filter(({ index, found }) => found.length > 0 && (index < shown[0] || index >= shown[1]))
    .map(({ index, found }) => ({
      index,
      score: found.reduce((sum, word) => sum + 1 / counts.get(word)!, 0),
    }))
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_PLACES)
    .map(({ index }) => index);
}
