// All the text in one XML part of an Office file, whatever the part is for.

import { attributeOf, childAt, childrenOf, parseXml, textInside, type XmlElement } from "./xml.ts";

/** Word's and a drawing's paragraph, and a spreadsheet's shared, inline and comment strings. */
const PARAGRAPHS = new Set(["p", "si", "is", "text"]);
const RUN_TEXTS = new Set(["t", "delText"]);
/** What an empty element of a run stands for. */
export const RUN_SIGNS = new Map([
  ["tab", "\t"],
  ["ptab", "\t"],
  ["br", "\n"],
  ["cr", "\n"],
  ["noBreakHyphen", "-"],
]);
/** A drawing's place, in numbers. */
const LAYOUT = new Set(["posOffset", "align", "pctWidth", "pctHeight", "tabs", "tabLst"]);
const WORDED_ATTRIBUTE =
  /^(descr|title|alt|tooltip|prompt|promptTitle|error|errorTitle|instr|author|string)$/;
const NAMED = new Set(["sheet", "definedName", "property", "docVar", "cmAuthor", "author"]);
/** Names of styles and fonts are shorter, and so are the addresses of schemas. */
const LIKE_TEXT = /(?:(?<!\p{L})\p{L}{2,}\P{L}*\s\P{L}*){4}\p{L}{2}|\P{ASCII}{16}|^.{120}/su;

type Standing = "plain" | "inserted" | "deleted" | "hidden";
type Piece = [text: string, standing: Standing];

function standingIn(element: XmlElement, outer: Standing): Standing {
  if (element.name === "del" || element.name === "moveFrom") return "deleted";
  if (element.name === "ins" || element.name === "moveTo") return "inserted";
  return element.name === "r" && childAt(element, "rPr", "vanish") ? "hidden" : outer;
}

/** After its changes, before them, and as it is printed: mixed, they would split words. */
function versionsOf(pieces: Piece[]): Set<string> {
  const without = (...left: Standing[]): string =>
    pieces.map(([text, standing]) => (left.includes(standing) ? "" : text)).join("");
  return new Set([without("deleted"), without("inserted"), without("deleted", "hidden")]);
}

function isWorded({ name, attributes }: XmlElement, key: string, value: string): boolean {
  const local = key.slice(key.indexOf(":") + 1);
  if (WORDED_ATTRIBUTE.test(local) || (NAMED.has(name) && /^(name|val)$/.test(local))) return true;
  if (local === "Target") return attributes.TargetMode === "External";
  return value.length >= 14 && LIKE_TEXT.test(value);
}

export class PartText {
  /** A workbook's shared strings, which a later part's cells name by their places. */
  readonly #strings: string[] = [];
  readonly #unusedStrings = new Set<string>();
  #lines: string[] = [];
  /** What stands outside the sentences, and would break them. */
  #asides = new Set<string>();

  of(bytes: Uint8Array): string {
    [this.#lines, this.#asides] = [[], new Set()];
    const rest = parseXml(bytes, (element) => this.#take(element));
    this.#visit(rest, this.#lines, undefined, "plain");
    return [...this.#lines, ...this.#asides].filter((line) => line.trim() !== "").join("\n");
  }

  get leftOver(): string {
    return [...this.#unusedStrings].join("\n");
  }

  #textOf(element: XmlElement): string {
    const lines: string[] = [];
    this.#visit(element, lines, undefined, "plain");
    return lines.join("\n");
  }

  #take(element: XmlElement): boolean {
    if (element.name === "si") {
      const text = this.#textOf(element);
      this.#strings.push(text);
      this.#unusedStrings.add(text);
      return true;
    }
    if (element.name !== "row") return false;
    const cells = childrenOf(element, "c").map((cell) => this.#takeValue(cell));
    this.#lines.push(cells.filter(Boolean).join("\t"));
    this.#asides.add(this.#textOf(element));
    return true;
  }

  #takeValue(cell: XmlElement): string {
    const value = childAt(cell, "is") ?? childAt(cell, "v");
    if (value === undefined) return "";
    cell.children = cell.children.filter((child) => child !== value);
    const text = this.#textOf(value);
    const shared = attributeOf(cell, "t") === "s" ? this.#strings[Number(text)] : undefined;
    if (shared !== undefined) this.#unusedStrings.delete(shared);
    return shared ?? text;
  }

  #visit(element: XmlElement, lines: string[], outer: Piece[] | undefined, was: Standing): void {
    const { name, attributes, children } = element;
    for (const [key, value] of Object.entries(attributes))
      if (isWorded(element, key, value)) this.#asides.add(value);
    if (LAYOUT.has(name) && textInside(element).trim().length < 14) return;
    const standing = standingIn(element, was);
    const isParagraph = PARAGRAPHS.has(name);
    // A phonetic guide stands beside the words that it spells out.
    const pieces = isParagraph ? [] : name === "rPh" || name === "rt" ? undefined : outer;
    const after = isParagraph ? [] : lines;
    const sign = RUN_SIGNS.get(name);
    if (sign !== undefined) pieces?.push([sign, standing]);
    for (const child of children) {
      if (typeof child !== "string") this.#visit(child, after, pieces, standing);
      else if (pieces && (isParagraph ? child.trim() : RUN_TEXTS.has(name)))
        pieces.push([child, standing]);
      else if (child.trim() === "") continue;
      else if (pieces) this.#asides.add(child);
      else after.push(child);
    }
    if (isParagraph) lines.push(...versionsOf(pieces ?? []), ...after);
  }
}
