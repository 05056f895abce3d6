// A PowerPoint file, slide by slide.

import { UnreadableDocument } from "../fault.ts";
import {
  type DocumentView,
  marked,
  onOneLine,
  tableRow,
  type ViewWish,
  wishedPages,
} from "../view.ts";
import { drawnText, figureText } from "./drawing.ts";
import { OfficePart } from "./office-part.ts";
import {
  attributeOf,
  childAt,
  childrenOf,
  descendantsOf,
  textInside,
  type XmlElement,
} from "./xml.ts";

type Authors = ReadonlyMap<string | undefined, string | undefined>;

function roleOf(shape: XmlElement): string {
  return attributeOf(childAt(shape, "nvSpPr", "nvPr", "ph"), "type") ?? "";
}

function linesIn(element: XmlElement | undefined, slide: OfficePart): string[] {
  return childrenOf(element).flatMap((child) => {
    switch (child.name) {
      case "sp": {
        const text = drawnText(child, slide);
        return text && /title/i.test(roleOf(child)) && roleOf(child) !== "subTitle"
          ? `# ${onOneLine(text)}`
          : text;
      }
      case "tr":
        return tableRow(childrenOf(child, "tc").map((cell) => drawnText(cell, slide)));
      case "pic":
        return marked("picture", attributeOf(childAt(child, "nvPicPr", "cNvPr"), "descr") ?? "");
      case "AlternateContent":
        return linesIn(childrenOf(child)[0], slide);
      default:
        return figureText(child, slide) ?? linesIn(child, slide);
    }
  });
}

function commentLines(slide: OfficePart, authors: Authors): string[] {
  return slide
    .itemsOf("comments")
    .flatMap((comment) => [comment, ...descendantsOf(comment, "reply")])
    .map((comment) => {
      const text =
        textInside(childAt(comment, "text")) || drawnText(childAt(comment, "txBody"), slide);
      return marked("comment", onOneLine(text), authors.get(attributeOf(comment, "authorId")));
    });
}

function slideLines(slide: OfficePart | undefined, number: number, authors: Authors): string[] {
  if (slide === undefined) return [`[Slide ${number} is missing from the file.]`];
  const content = slide.parse();
  const isHidden = /^(0|false)$/.test(attributeOf(content, "show") ?? "");
  const notes = slide.related("notesSlide").flatMap((part) =>
    descendantsOf(part.parse(), "sp")
      .filter((shape) => ["body", ""].includes(roleOf(shape)))
      .map((shape) => onOneLine(drawnText(shape, part))),
  );
  return [
    `[Slide ${number}${isHidden ? ", hidden" : ""}]`,
    ...linesIn(childAt(content, "cSld"), slide),
    ...notes.map((text) => text && marked("speaker notes", text)),
    ...commentLines(slide, authors),
  ].filter(Boolean);
}

export async function viewOfDeck(bytes: Buffer, wish: ViewWish): Promise<DocumentView> {
  const main = await OfficePart.mainOf(bytes);
  const deck = main.parse();
  if (deck?.name !== "presentation") throw new UnreadableDocument("damaged");
  const ids = childrenOf(childAt(deck, "sldIdLst")).map((slide) => attributeOf(slide, "id"));
  const authors = new Map(
    [...main.itemsOf("commentAuthors"), ...main.itemsOf("authors")].map((author) => [
      attributeOf(author, "id"),
      attributeOf(author, "name"),
    ]),
  );
  const shown = wishedPages(wish, ids.length);
  const lines = shown.flatMap((page) => slideLines(main.follow(ids[page - 1]), page, authors));
  return { text: lines.join("\n"), pages: { count: ids.length, shown }, pictures: [] };
}
