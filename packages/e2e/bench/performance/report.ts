import { readFileSync, writeFileSync } from "node:fs";
import { shippedPath } from "@skapi/host/shipped";

export interface Row {
  what: string;
  measured: string;
  /** Left out for a figure that is only reported. */
  target?: [text: string, met: boolean];
}

export interface Panel {
  title: string;
  bars: [label: string, value: number][];
}

export interface Findings {
  rows: Row[];
  panels?: Panel[];
}

export function figure(value: number): string {
  return Number(value.toPrecision(3)).toLocaleString("en");
}

export function versus(value: number, floor: number, unit: string, floorName: string): string {
  return `${figure(value)} ${unit}; ${floorName} ${figure(floor)} ${unit}; **${(value / floor).toFixed(2)} ×**`;
}

export function tableLine({ what, measured, target }: Row): string {
  const [text = "", met] = target ?? [];
  const verdict = met === undefined ? "" : met ? "met" : "**missed**";
  return `| ${what} | ${measured} | ${text} | ${verdict} |`;
}

const [WIDTH, LABELS, BAR, LINE] = [640, 220, 340, 26];

function chart(panels: Panel[]): string {
  let y = 0;
  const shapes = panels.flatMap(({ title, bars }) => {
    const longest = Math.max(...bars.map(([, value]) => value));
    const heading = `<text x="12" y="${(y += LINE + 8)}" font-weight="600">${title}</text>`;
    return [heading].concat(
      bars.map(([label, value]) => {
        const length = Math.round((BAR * value) / longest);
        const fill = label.startsWith("skapi") ? "#2563eb" : "#9ca3af";
        y += LINE;
        return (
          `<text x="${LABELS - 10}" y="${y}" text-anchor="end">${label}</text>` +
          `<rect x="${LABELS}" y="${y - 14}" width="${length}" height="18" rx="2" fill="${fill}"/>` +
          `<text x="${LABELS + length + 8}" y="${y}">${figure(value)}</text>`
        );
      }),
    );
  });
  const frame = `width="${WIDTH}" height="${y + LINE}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${frame} font-family="sans-serif" font-size="14" fill="#111827">`,
    `<rect ${frame} rx="8" fill="#fff"/>`,
    ...shapes,
    "</svg>\n",
  ].join("\n");
}

/** The manual has only some of the rows. Each takes the place of the one with its name. */
export function writeRows(rows: Row[]): void {
  const path = shippedPath("docs/performance.md");
  const lines = readFileSync(path, "utf8").split("\n");
  for (const row of rows) {
    const at = lines.findIndex((line) => line.startsWith(`| ${row.what} |`));
    if (at !== -1) lines[at] = `| ${row.what} | ${row.measured} |`;
  }
  writeFileSync(path, lines.join("\n"));
}

export function writeChart(panels: Panel[]): void {
  writeFileSync(shippedPath("docs/performance.svg"), chart(panels));
}
