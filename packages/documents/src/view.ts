// A document as a model is shown it.

export interface ViewWish {
  /** Of a PDF, a deck's slides or a workbook's sheets, from 1 and in order. All, if left out. */
  pages?: number[] | undefined;
  /** How many scanned pages may come as pictures. The view ends with the last of them. */
  pictures: number;
}

export interface DocumentView {
  text: string;
  /** A Word file has none: its pages exist only when it is laid out. */
  pages?: { count: number; shown: number[] };
  /** Each with the line of the text that announces it, counted from 1. */
  pictures: { line: number; jpeg: Uint8Array }[];
}

/** Where a web page came from, and its `Content-Type`, which may be empty. */
export interface PageSource {
  url: string;
  type: string;
}

export function wishedPages({ pages }: ViewWish, count: number): number[] {
  return pages?.filter((page) => page <= count) ?? Array.from({ length: count }, (_, at) => at + 1);
}

/** Sets what is not the document's running text apart from it. */
export function marked(label: string, text: string, author?: string): string {
  return `[${label}${author ? ` by ${author}` : ""}${text ? `: ${text}` : ""}]`;
}

export function onOneLine(text: string): string {
  return text.trim().replaceAll(/[\r\n]+/g, " ¶ ");
}

export function tableRow(cells: string[]): string {
  return `| ${cells.map((cell) => onOneLine(cell).replaceAll("|", "\\|")).join(" | ")} |`;
}
