// A part of an Office file as a tree. Names lose their prefixes, which each maker may choose.

import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { SaxesParser } from "saxes";

export interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  children: (XmlElement | string)[];
}

/** An element for which `take` says true is left out of the tree, so a long sheet is never whole. */
export function parseXml(
  bytes: Uint8Array,
  take: (element: XmlElement) => boolean = () => false,
): XmlElement {
  const top: XmlElement = { name: "", attributes: {}, children: [] };
  const open = [top];
  const add = (child: XmlElement | string): void => void open.at(-1)?.children.push(child);
  const addAside = (text: string): void => add({ name: "!", attributes: {}, children: [text] });
  const parser = new SaxesParser({ position: false, xmlns: false });
  parser.on("opentag", ({ name, attributes }) => {
    open.push({ name: name.slice(name.indexOf(":") + 1), attributes, children: [] });
  });
  parser.on("closetag", () => {
    const element = open.pop();
    if (element && !take(element)) add(element);
  });
  parser.on("text", add);
  parser.on("cdata", add);
  parser.on("comment", addAside);
  parser.on("doctype", addAside);
  parser.on("processinginstruction", ({ body }) => addAside(body));
  parser.write(legacyHookDecode(bytes)).close();
  return top;
}

export function attributeOf(element: XmlElement | undefined, name: string): string | undefined {
  const attributes = element?.attributes ?? {};
  return attributes[Object.keys(attributes).find((key) => key.endsWith(`:${name}`)) ?? name];
}

export function childrenOf(element: XmlElement | undefined, name?: string): XmlElement[] {
  return (element?.children ?? []).filter(
    (child): child is XmlElement =>
      typeof child !== "string" && child.name === (name ?? child.name),
  );
}

export function childAt(
  element: XmlElement | undefined,
  ...path: string[]
): XmlElement | undefined {
  return path.reduce((parent, name) => childrenOf(parent, name)[0], element);
}

export function textInside(node: XmlElement | string | undefined): string {
  return typeof node === "object" ? node.children.map(textInside).join("") : (node ?? "");
}

/** Those of this name that lie in no other of it. */
export function descendantsOf(element: XmlElement | undefined, name: string): XmlElement[] {
  return childrenOf(element).flatMap((child) =>
    child.name === name ? child : descendantsOf(child, name),
  );
}

/** Word keeps most properties as the `val` of an element. */
export function propertyAt(element: XmlElement | undefined, ...path: string[]): string | undefined {
  return attributeOf(childAt(element, ...path), "val");
}
