// An Excel file, a row to a line, and each cell with its address.

import { type CellObject, read, SSF, utils, type WorkSheet } from "@e965/xlsx";
import { type DocumentView, marked, onOneLine, type ViewWish, wishedPages } from "../view.ts";
import { linked } from "./drawing.ts";
import { partsOfZip, UnpackingRoom } from "./zip.ts";

const READING = {
  dense: true,
  cellHTML: false,
  cellNF: true,
  // It also brings which rows and columns are hidden.
  cellStyles: true,
  // A formula that no program has calculated yet has no value.
  sheetStubs: true,
  // For the format that follows the reader's country, and would leave day and month in doubt.
  dateNF: "yyyy-mm-dd",
};

function valueText({ t: type, v: value, w: formatted, z: format }: CellObject): string {
  if (type === "z") return "";
  const shown = onOneLine(formatted ?? String(value ?? ""));
  if (typeof value !== "number" || type !== "n" || SSF.is_date(format ?? "")) return shown;
  // Excel itself keeps 15 digits.
  const exact = Number(value.toPrecision(15));
  return Number(shown.replaceAll(/[^\d.-]/g, "") || Number.NaN) === exact
    ? shown
    : `${shown} (${exact})`;
}

function cellText(cell: CellObject): string {
  const comments = (cell.c ?? []).map(({ t, a }) => marked("comment", onOneLine(t ?? ""), a));
  const formula = cell.f && `{=${onOneLine(cell.f)}}`;
  return [linked(valueText(cell), cell.l?.Target), formula, ...comments].filter(Boolean).join(" ");
}

function sheetLines(sheet: WorkSheet | undefined): string[] {
  if (sheet === undefined) return ["[This sheet is damaged, and cannot be read.]"];
  const rows = (sheet["!data"] ?? []) as CellObject[][];
  const hidden = (sheet["!cols"] ?? []).flatMap((one, at) =>
    one.hidden ? utils.encode_col(at) : [],
  );
  const merged = (sheet["!merges"] ?? []).map((range) => utils.encode_range(range));
  const lines = rows.flatMap((row, r) => {
    const cells = row.flatMap((cell, c) => {
      const text = cellText(cell);
      return text === "" ? [] : `${utils.encode_cell({ r, c })}: ${text}`;
    });
    if (cells.length === 0) return [];
    return `${sheet["!rows"]?.[r]?.hidden ? "[hidden row] " : ""}${cells.join(" | ")}`;
  });
  return [
    ...(hidden.length > 0 ? [marked("hidden columns", hidden.join(", "))] : []),
    ...lines,
    ...(merged.length > 0 ? [marked("merged", merged.join(", "))] : []),
  ];
}

export async function viewOfWorkbook(bytes: Buffer, wish: ViewWish): Promise<DocumentView> {
  // This refuses a zip bomb at once, which SheetJS would unpack.
  await partsOfZip(bytes, new UnpackingRoom());
  const sheets = wish.pages?.map((page) => page - 1);
  const book = read(bytes, { ...READING, ...(sheets && { sheets }) });
  const shown = wishedPages(wish, book.SheetNames.length);
  const lines = shown.flatMap((page) => {
    const name = book.SheetNames[page - 1] ?? "";
    const sheet = book.Sheets[name];
    const isHidden = book.Workbook?.Sheets?.[page - 1]?.Hidden;
    return [marked(`Sheet ${page}${isHidden ? ", hidden" : ""}`, name), ...sheetLines(sheet)];
  });
  const names = (book.Workbook?.Names ?? [])
    .filter(({ Name }) => !Name.startsWith("_xl"))
    .map(({ Name, Ref }) => marked(`name ${Name}`, Ref));
  const text = [...lines, ...names].join("\n");
  return { text, pages: { count: book.SheetNames.length, shown }, pictures: [] };
}
