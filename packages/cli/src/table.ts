import type { Columns } from "@skapi/client/words/csv";
import stringWidth from "string-width";
import { type Line, oneLine, styled } from "./terminal.ts";

export function table<Row>(rows: readonly Row[], columns: Columns<Row>): Line[] {
  const cellsOf = Object.values(columns);
  const grid = [
    Object.keys(columns),
    ...rows.map((row) => cellsOf.map((cell) => oneLine(String(cell(row) ?? "")) || "-")),
  ];
  const widths = cellsOf.map((_, column) =>
    grid.reduce((widest, cells) => Math.max(widest, stringWidth(cells[column] ?? "")), 0),
  );
  return grid.map((cells, index) => {
    const padded = cells.map(
      (cell, column) => cell + " ".repeat((widths[column] ?? 0) - stringWidth(cell)),
    );
    const text = padded.join("  ").trimEnd();
    return index === 0 ? styled("bold", text) : text;
  });
}
