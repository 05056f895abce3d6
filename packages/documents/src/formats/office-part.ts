// The parts of an Office file, which name each other through lists of relations.

import { posix } from "node:path";
import { UnreadableDocument } from "../fault.ts";
import { attributeOf, childrenOf, parseXml, type XmlElement } from "./xml.ts";
import { partsOfZip, UnpackingRoom } from "./zip.ts";

type Contents = ReadonlyMap<string, Buffer>;

export class OfficePart {
  readonly #contents: Contents;
  readonly #name: string;
  readonly #relations: Map<string | undefined, XmlElement>;

  static async mainOf(bytes: Buffer): Promise<OfficePart> {
    const contents = new Map<string, Buffer>();
    for (const { name, read } of await partsOfZip(bytes, new UnpackingRoom()))
      if (/\.(xml|rels)$/i.test(name)) contents.set(`/${name.toLowerCase()}`, await read());
    const [main] = new OfficePart(contents, "/").related("officeDocument");
    if (main === undefined) throw new UnreadableDocument("damaged");
    return main;
  }

  private constructor(contents: Contents, name: string) {
    [this.#contents, this.#name] = [contents, name];
    const list = this.#parse(posix.join(posix.dirname(name), `_rels/${posix.basename(name)}.rels`));
    this.#relations = new Map(childrenOf(list).map((one) => [attributeOf(one, "Id"), one]));
  }

  #parse(name: string): XmlElement | undefined {
    const content = this.#contents.get(name);
    return content && childrenOf(parseXml(content)).find((child) => child.name !== "!");
  }

  parse(): XmlElement | undefined {
    return this.#parse(this.#name);
  }

  targetOf(id: string | undefined): string | undefined {
    return attributeOf(this.#relations.get(id), "Target");
  }

  follow(id: string | undefined): OfficePart | undefined {
    const name = posix.resolve(posix.dirname(this.#name), this.targetOf(id) ?? "/").toLowerCase();
    return this.#contents.has(name) ? new OfficePart(this.#contents, name) : undefined;
  }

  related(type: string): OfficePart[] {
    return [...this.#relations].flatMap(([id, relation]) =>
      attributeOf(relation, "Type")?.endsWith(`/${type}`) ? (this.follow(id) ?? []) : [],
    );
  }

  /** The elements at the top of the related parts of a type. */
  itemsOf(type: string): XmlElement[] {
    return this.related(type).flatMap((part) => childrenOf(part.parse()));
  }
}
