// What a model is shown of a PDF or an Office file.

import { IMAGE_BYTES } from "@skapi/agent/loop/messages";
import type { ToolResult } from "@skapi/agent/offered-tool";
import { DOCUMENT_FAULTS } from "@skapi/documents/fault";
import { viewOfDocument } from "@skapi/documents/readable";
import { DOCUMENT_LIMITS } from "@skapi/documents/limits";
import { type LinesAsked, pageOfLines } from "./paging.ts";
import type { ReadFile } from "./reading.ts";

export interface DocumentAsked extends LinesAsked {
  pages?: string | undefined;
}

export const PDF_PAGES_AT_ONCE = 20;
const PICTURES_AT_ONCE = 5;
const IF_UNSEEN =
  "[A page that is a picture has no text to give. If no image follows, you cannot read it: say so in your answer.]";

function pagesFrom(first: number, length: number): number[] {
  return Array.from({ length }, (_, at) => first + at);
}

function pagesIn(written: string, most: number): number[] {
  const pages = new Set<number>();
  for (const range of written.split(",")) {
    const [, from, to = from] = /^(\d{1,7})(?: ?[-–] ?(\d{1,7}))?$/.exec(range.trim()) ?? [];
    const [first, last] = [Number(from), Number(to)];
    if (!(first >= 1 && last >= first))
      throw new Error('Write "pages" as in "3", "1-5" or "1,4-6". The first page is 1.');
    for (const page of pagesFrom(first, Math.min(most + 1, last - first + 1))) pages.add(page);
    if (pages.size > most) throw new Error(`Ask for at most ${most} pages at a time.`);
  }
  return [...pages].sort((a, b) => a - b);
}

function whereToGoOn(last: number, count: number): string {
  const end = Math.min(count, last + PDF_PAGES_AT_ONCE);
  const next = end > last + 1 ? `${last + 1}-${end}` : end;
  return `[This ends with page ${last} of ${count}. The next are pages "${next}".]`;
}

export async function shownDocument(
  { bytes, shown, isOwn, isPdf }: ReadFile & { isPdf: boolean },
  asked: DocumentAsked,
  maxLength: number,
  signal: AbortSignal,
): Promise<ToolResult> {
  const usual = isPdf ? pagesFrom(1, PDF_PAGES_AT_ONCE) : undefined;
  const most = isPdf ? PDF_PAGES_AT_ONCE : DOCUMENT_LIMITS.parts;
  const pages = asked.pages === undefined ? usual : pagesIn(asked.pages, most);
  // The guard knows no text of a picture, so a model sees none of the skill's own.
  const pictures = isOwn ? 0 : Math.min(PICTURES_AT_ONCE, Math.ceil(maxLength / IMAGE_BYTES));
  const view = await viewOfDocument(bytes, { pages, pictures }, signal);
  if (!view.ok) throw new Error(`${shown} cannot be read: ${DOCUMENT_FAULTS[view.error]}.`);
  const { count = 0, shown: given = [] } = view.value.pages ?? {};
  const last = given.at(-1);
  if (asked.pages !== undefined && last === undefined)
    throw new Error(`${shown} ends with page ${count}.`);
  if (view.value.text === "") return { text: `${shown} has no text.` };

  const lines = view.value.text.trimEnd().split("\n");
  const page = pageOfLines(lines, asked, maxLength - IF_UNSEEN.length);
  const images = view.value.pictures
    .filter(({ line }) => line >= page.first && line <= page.last)
    .map(({ jpeg }) => ({ mediaType: "image/jpeg", bytes: jpeg }));
  const notes = [
    images.length > 0 && IF_UNSEEN,
    page.hasMore && count > 1 && `[The whole file has ${count} pages.]`,
    !page.hasMore && last !== undefined && last < count && whereToGoOn(last, count),
  ];
  return { text: [page.text, ...notes.filter(Boolean)].join("\n"), images };
}
