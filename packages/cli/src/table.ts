import { createRequire } from "node:module";
import type { Columns } from "@skapi/client/words/csv";
import { type Line, oneLine, styled } from "./terminal.ts";

const require = createRequire(import.meta.url);

/** The library is slow to load, and most commands print no cell that needs it. */
function widthOf(cell: string): number {
  if (!/\P{ASCII}/u.test(cell)) return cell.length;
  return (require("string-width") as typeof import("string-width")).default(cell);
}

export function table<Row>(rows: readonly Row[], columns: Columns<Row>): Line[] {
  const cellsOf = Object.values(columns);
  const grid = [
    Object.keys(columns),
    ...rows.map((row) => cellsOf.map((cell) => oneLine(String(cell(row) ?? "")) || "-")),
  ];
  const widths = cellsOf.map((_, column) =>
    grid.reduce((widest, cells) => Math.max(widest, widthOf(cells[column] ?? "")), 0),
  );
  return grid.map((cells, index) => {
    const padded = cells.map(
      (cell, column) => cell + " ".repeat((widths[column] ?? 0) - widthOf(cell)),
    );
    const text = padded.join("  ").trimEnd();
    return index === 0 ? styled("bold", text) : text;
  });
}
