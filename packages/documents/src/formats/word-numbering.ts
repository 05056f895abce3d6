// Word stores no clause's number: it counts them anew from the lists and styles.

import { writtenCount } from "./counting.ts";
import { attributeOf, childAt, childrenOf, propertyAt, type XmlElement } from "./xml.ts";

const LEVELS = 9;

type ById = Map<string | undefined, XmlElement>;

export function byAttribute(elements: XmlElement[], name: string, key: string): ById {
  const named = elements.filter((element) => element.name === name);
  return new Map(named.map((element) => [attributeOf(element, key), element]));
}

export function isSwitchedOn(element: XmlElement | undefined): boolean {
  return element !== undefined && !/^(0|false|off)$/.test(attributeOf(element, "val") ?? "");
}

function atLevel(parent: XmlElement | undefined, name: string, at: number): XmlElement | undefined {
  return childrenOf(parent, name).find((one) => attributeOf(one, "ilvl") === String(at));
}

export class WordNumbering {
  readonly #styles: ById;
  readonly #lists: ById;
  readonly #schemes: ById;
  /** Lists of one scheme count together, unless one says where it starts. */
  readonly #counts = new Map<XmlElement, (number | undefined)[]>();
  readonly #restarted = new Set<XmlElement>();

  constructor(styles: XmlElement[], numbering: XmlElement[]) {
    this.#styles = byAttribute(styles, "style", "styleId");
    this.#lists = byAttribute(numbering, "num", "numId");
    this.#schemes = byAttribute(numbering, "abstractNum", "abstractNumId");
  }

  /** The paragraph, its style, and those that the style is based on. */
  #lineage(paragraph: XmlElement): XmlElement[] {
    const lineage = [paragraph];
    let style = this.#styles.get(propertyAt(paragraph, "pPr", "pStyle"));
    for (
      ;
      style && !lineage.includes(style);
      style = this.#styles.get(propertyAt(style, "basedOn"))
    )
      lineage.push(style);
    return lineage;
  }

  #schemeOf(list: XmlElement | undefined): XmlElement | undefined {
    const scheme = this.#schemes.get(propertyAt(list, "abstractNumId"));
    const style = this.#styles.get(propertyAt(scheme, "numStyleLink"));
    const linked = this.#lists.get(propertyAt(style, "pPr", "numPr", "numId"));
    return this.#schemes.get(propertyAt(linked, "abstractNumId")) ?? scheme;
  }

  #count(list: XmlElement, scheme: XmlElement, at: number): string {
    const override = (of: number): XmlElement | undefined => atLevel(list, "lvlOverride", of);
    const level = (of: number): XmlElement | undefined =>
      childAt(override(of), "lvl") ?? atLevel(scheme, "lvl", of);
    const start = (of: number): number =>
      Number(propertyAt(override(of), "startOverride") ?? propertyAt(level(of), "start") ?? 0);
    const counts = this.#counts.get(scheme) ?? [];
    this.#counts.set(scheme, counts);
    const restart = childAt(override(at), "startOverride");
    const isRestart = restart !== undefined && !this.#restarted.has(restart);
    if (restart) this.#restarted.add(restart);
    for (let above = 0; above < at; above++) counts[above] ??= start(above);
    counts[at] = isRestart ? start(at) : (counts[at] ?? start(at) - 1) + 1;
    for (let below = at + 1; below < LEVELS; below++)
      if (at < Number(propertyAt(level(below), "lvlRestart") ?? below)) counts[below] = undefined;

    if (propertyAt(level(at), "numFmt") === "bullet") return "-";
    const isLegal = isSwitchedOn(childAt(level(at), "isLgl"));
    return (propertyAt(level(at), "lvlText") ?? "").replaceAll(/%([1-9])/g, (_, place: string) => {
      const of = Number(place) - 1;
      const format = propertyAt(level(of), "numFmt");
      return writtenCount(
        counts[of] ?? start(of),
        isLegal && format !== "decimalZero" ? "" : format,
      );
    });
  }

  /** What goes before the next paragraph: a heading's marks or an item's indent, and its number. */
  leadOf(paragraph: XmlElement): string {
    const lineage = this.#lineage(paragraph);
    const inherited = (...path: string[]): string | undefined =>
      lineage.map((one) => propertyAt(one, "pPr", ...path)).find((value) => value !== undefined);
    const outline = Number(inherited("outlineLvl") ?? LEVELS);
    const heading = outline >= 0 && outline < LEVELS ? `${"#".repeat(outline + 1)} ` : "";
    const list = this.#lists.get(inherited("numPr", "numId"));
    const scheme = this.#schemeOf(list);
    if (list === undefined || scheme === undefined) return heading;
    const ofStyle = childrenOf(scheme, "lvl").find(
      (level) => propertyAt(level, "pStyle") === (attributeOf(lineage[1], "styleId") ?? ""),
    );
    const at = Number(
      propertyAt(paragraph, "pPr", "numPr", "ilvl") ??
        attributeOf(ofStyle, "ilvl") ??
        inherited("numPr", "ilvl") ??
        0,
    );
    if (!(at >= 0 && at < LEVELS)) return heading;
    const number = this.#count(list, scheme, at).trim();
    return (heading || "  ".repeat(at)) + (number && `${number} `);
  }
}
