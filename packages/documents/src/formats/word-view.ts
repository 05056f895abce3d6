// A Word file, a paragraph to a line, with its changes and comments where they stand.

import { UnreadableDocument } from "../fault.ts";
import { type DocumentView, marked, onOneLine, tableRow } from "../view.ts";
import { figureText, linked } from "./drawing.ts";
import { OfficePart } from "./office-part.ts";
import { RUN_SIGNS } from "./part-text.ts";
import { byAttribute, isSwitchedOn, WordNumbering } from "./word-numbering.ts";
import {
  attributeOf,
  childAt,
  childrenOf,
  descendantsOf,
  textInside,
  propertyAt,
  type XmlElement,
} from "./xml.ts";

const CHANGES = new Map([
  ["ins", "inserted"],
  ["del", "deleted"],
  ["moveTo", "moved here"],
  ["moveFrom", "moved away"],
]);
const RUN_STATES = new Map([
  ["vanish", "hidden"],
  ["strike", "struck out"],
  ["dstrike", "struck out"],
]);

type NoteKind = "comment" | "footnote" | "endnote";

interface Notes {
  part: OfficePart | undefined;
  byId: Map<string | undefined, XmlElement>;
  /** Notes are numbered as they turn up, and not by their ids. */
  numbers: Map<string | undefined, number>;
}

/** The label of a run or a tracked change, which Word may have cut into many alike. */
function labelOf(element: XmlElement): string | undefined {
  const change = CHANGES.get(element.name);
  const author = attributeOf(element, "author");
  if (change !== undefined) return author ? `${change} by ${author}` : change;
  const properties = element.name === "r" ? childrenOf(childAt(element, "rPr")) : [];
  const state = properties.find((one) => RUN_STATES.has(one.name) && isSwitchedOn(one));
  return state && RUN_STATES.get(state.name);
}

class WordText {
  readonly #numbering: WordNumbering;
  readonly #notes: Record<NoteKind, Notes>;
  /** The footnotes and endnotes that have turned up. */
  readonly noteLines: string[] = [];

  constructor(main: OfficePart) {
    this.#numbering = new WordNumbering(main.itemsOf("styles"), main.itemsOf("numbering"));
    const notes = (kind: NoteKind): Notes => ({
      part: main.related(`${kind}s`)[0],
      byId: byAttribute(main.itemsOf(`${kind}s`), kind, "id"),
      numbers: new Map(),
    });
    this.#notes = {
      comment: notes("comment"),
      footnote: notes("footnote"),
      endnote: notes("endnote"),
    };
  }

  inside(parent: XmlElement | undefined, part: OfficePart): string {
    const stretches: { label: string | undefined; text: string }[] = [];
    for (const child of childrenOf(parent)) {
      const [label, text, last] = [labelOf(child), this.#of(child, part), stretches.at(-1)];
      if (last && last.label === label) last.text += text;
      else if (text !== "") stretches.push({ label, text });
    }
    return stretches.map(({ label, text }) => (label ? marked(label, text) : text)).join("");
  }

  #nameOf(kind: NoteKind, mention: XmlElement): string {
    const [{ numbers }, id] = [this.#notes[kind], attributeOf(mention, "id")];
    if (!numbers.has(id)) numbers.set(id, numbers.size + 1);
    return `${kind} ${numbers.get(id)}`;
  }

  #note(kind: NoteKind, mention: XmlElement): string {
    const [{ part, byId }, id] = [this.#notes[kind], attributeOf(mention, "id")];
    const [name, note] = [this.#nameOf(kind, mention), byId.get(id)];
    // A note may mention itself.
    byId.delete(id);
    if (!note || !part) return marked(name, "");
    const whole = marked(name, onOneLine(this.inside(note, part)), attributeOf(note, "author"));
    if (kind === "comment") return whole;
    this.noteLines.push(whole);
    return marked(name, "");
  }

  #paragraph(paragraph: XmlElement, part: OfficePart): string {
    const end = childAt(paragraph, "pPr", "rPr");
    // The numbers are those that the clauses have once the changes are accepted.
    const isGone = childAt(end, "del") ?? childAt(end, "moveFrom");
    const lead = isGone ? "" : this.#numbering.leadOf(paragraph);
    const text = this.inside(paragraph, part);
    return text.trim() === "" && !/[^\s#-]/.test(lead) ? "" : `${lead}${text}\n`;
  }

  #row(row: XmlElement, part: OfficePart): string {
    const cells = descendantsOf(row, "tc").flatMap((cell) => {
      const span = Math.min(63, Number(propertyAt(cell, "tcPr", "gridSpan")) || 1);
      return Array.from({ length: span }, (_, at) => (at === 0 ? this.inside(cell, part) : ""));
    });
    const change = childrenOf(childAt(row, "trPr")).map(labelOf).find(Boolean);
    return `${tableRow(cells)}${change ? ` [row ${change}]` : ""}\n`;
  }

  #of(element: XmlElement, part: OfficePart): string {
    const { name } = element;
    switch (name) {
      case "t":
      case "delText":
        return textInside(element);
      case "p":
        return this.#paragraph(element, part);
      case "tr":
        return this.#row(element, part);
      case "hyperlink":
        return linked(this.inside(element, part), part.targetOf(attributeOf(element, "id")));
      case "commentRangeStart":
        return `[${this.#nameOf("comment", element)} starts]`;
      case "commentReference":
      case "footnoteReference":
      case "endnoteReference":
        return this.#note(name.replace("Reference", "") as NoteKind, element);
      case "txbxContent":
        return marked("text box", onOneLine(this.inside(element, part)));
      case "inline":
      case "anchor":
        return (
          this.inside(element, part) ||
          marked("picture", attributeOf(childAt(element, "docPr"), "descr") ?? "")
        );
      case "imagedata":
        return marked("picture", attributeOf(element, "title") ?? "");
      case "altChunk":
      case "OLEObject":
        return "[an embedded file, which is not shown]";
      case "checkBox":
        return isSwitchedOn(childAt(element, "checked") ?? childAt(element, "default")) ? "☒" : "☐";
      case "sym":
        return String.fromCharCode(Number.parseInt(attributeOf(element, "char") ?? "3F", 16));
      case "rt":
        return `(${this.inside(element, part)})`;
      case "AlternateContent":
        return (
          this.inside(childrenOf(element)[0], part) ||
          this.inside(childAt(element, "Fallback"), part)
        );
      default:
        if (name.endsWith("Pr")) return "";
        return RUN_SIGNS.get(name) ?? figureText(element, part) ?? this.inside(element, part);
    }
  }
}

export async function viewOfWordFile(bytes: Buffer): Promise<DocumentView> {
  const main = await OfficePart.mainOf(bytes);
  const body = childAt(main.parse(), "body");
  if (body === undefined) throw new UnreadableDocument("damaged");
  const word = new WordText(main);
  const text = word.inside(body, main);
  const margins = ["header", "footer"].flatMap((kind) =>
    main.related(kind).flatMap((part) => {
      const margin = onOneLine(word.inside(part.parse(), part));
      return margin === "" ? [] : marked(kind, margin);
    }),
  );
  return { text: text + [...word.noteLines, ...new Set(margins)].join("\n"), pictures: [] };
}
