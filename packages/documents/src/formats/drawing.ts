// The text of shapes, charts and diagrams, which Word and PowerPoint write alike.

import { marked, onOneLine } from "../view.ts";
import { writtenCount } from "./counting.ts";
import type { OfficePart } from "./office-part.ts";
import {
  attributeOf,
  childAt,
  childrenOf,
  descendantsOf,
  textInside,
  type XmlElement,
} from "./xml.ts";

export function linked(text: string, address: string | undefined): string {
  return address === undefined || address === text ? text : `[${text}](${address})`;
}

function runText(run: XmlElement, part: OfficePart): string {
  if (run.name === "br") return "\n";
  const text = descendantsOf(run, "t").map(textInside).join("");
  return linked(text, part.targetOf(attributeOf(childAt(run, "rPr", "hlinkClick"), "id")));
}

function autoNumber(count: number, type: string): string {
  const number = writtenCount(count, type);
  if (type.endsWith("ParenBoth")) return `(${number}) `;
  return `${number}${type.endsWith("ParenR") ? ")" : type.endsWith("Plain") ? "" : "."} `;
}

export function drawnText(shape: XmlElement | undefined, part: OfficePart): string {
  const counts: number[] = [];
  const lines = descendantsOf(shape, "p").flatMap((paragraph) => {
    const text = childrenOf(paragraph)
      .map((run) => runText(run, part))
      .join("");
    if (text.trim() === "") return [];
    const level = Math.min(8, Math.abs(Number(attributeOf(childAt(paragraph, "pPr"), "lvl")) | 0));
    const auto = childAt(paragraph, "pPr", "buAutoNum");
    counts.length = auto ? level + 1 : level;
    if (auto === undefined) return "  ".repeat(level) + text;
    const count = (counts[level] ?? Number(attributeOf(auto, "startAt") ?? 1) - 1) + 1;
    counts[level] = count;
    return "  ".repeat(level) + autoNumber(count, attributeOf(auto, "type") ?? "") + text;
  });
  return lines.join("\n");
}

function seriesText(series: XmlElement): string {
  const points = (...names: string[]): Map<string | undefined, string> =>
    new Map(
      names
        .flatMap((name) => descendantsOf(childAt(series, name), "pt").toReversed())
        .map((point) => [attributeOf(point, "idx"), textInside(point).trim()]),
    );
  const categories = points("cat", "xVal");
  const values = [...points("val", "yVal")]
    .toReversed()
    .map(([at, value]) => (categories.has(at) ? `${categories.get(at)} = ${value}` : value));
  const name = descendantsOf(childAt(series, "tx"), "v").map(textInside).join(" ");
  return `${name || "series"}: ${values.join(", ")}`;
}

/** What an element stands for, if it names a chart or a diagram in another part. */
export function figureText(element: XmlElement, part: OfficePart): string | undefined {
  const isChart = element.name === "chart";
  if (!isChart && element.name !== "relIds") return undefined;
  const other = part.follow(attributeOf(element, isChart ? "id" : "dm"));
  const figure = other?.parse();
  const lines = [drawnText(figure, other ?? part), ...descendantsOf(figure, "ser").map(seriesText)];
  return marked(isChart ? "chart" : "diagram", onOneLine(lines.join("\n")));
}
