// A web page's bytes as text: HTML as Markdown, with what its head says, and other text as it is.

import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { type ElementNode, htmlToMarkdown, type TransformPlugin } from "@mdream/js";
import type { PageSource } from "../view.ts";

/** Browsers look this far for a `<meta charset>`. */
const SNIFFED_BYTES = 1024;
const HEAD_LENGTH = 12_000;
const HEAD_LINE_LENGTH = 3000;
/** These only tell a browser how to load or decorate the page. */
const IDLE_LINK = /icon|stylesheet|preload|prefetch|preconnect|manifest/i;

function decode(bytes: Buffer, type: string, isMarkup: boolean): string {
  const start = isMarkup ? bytes.toString("latin1", 0, SNIFFED_BYTES) : "";
  const label =
    /charset="?([\w:.-]+)/i.exec(type) ??
    /<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w:.-]+)/i.exec(start);
  return legacyHookDecode(bytes, normalizeEncoding(label?.[1] ?? "") ?? "utf-8");
}

function headLine({ name, attributes }: ElementNode): string | undefined {
  const { lang, rel, href, hreflang, content } = attributes;
  if (name === "html" && lang) return `lang: ${lang}`;
  if (name === "link" && rel && href && !IDLE_LINK.test(rel))
    return `link ${rel}${hreflang ? ` ${hreflang}` : ""}: ${href}`;
  const key = attributes["name"] ?? attributes["property"] ?? attributes["http-equiv"];
  return name === "meta" && key && content !== undefined ? `meta ${key}: ${content}` : undefined;
}

function markdownOf(html: string, url: string): string {
  const head: string[] = [];
  let base: string | undefined;
  let scripts = 0;
  const hook: TransformPlugin = {
    // A link can be followed only as it is shown, so each is shown whole.
    processAttributes({ name, attributes }) {
      for (const key of ["href", "src"]) {
        const given = attributes[key];
        if (given === undefined || given.startsWith("#")) continue;
        const whole = URL.parse(given, base ?? url);
        attributes[key] = whole === null || whole.protocol === "data:" ? "" : whole.href;
      }
      if (name === "base") base ??= attributes["href"] || undefined;
    },
    onNodeEnter(node) {
      const line = headLine(node);
      if (line !== undefined) head.push(line);
      const { src, type = "" } = node.attributes;
      if (node.name === "script" && !/json/i.test(type)) scripts++;
      return node.name === "iframe" && src ? `[frame](<${src}>)` : undefined;
    },
    processTextNode({ parent, value }) {
      const isTitle = parent?.name === "title" && parent.parent?.name !== "svg";
      const isData = parent?.attributes["type"]?.toLowerCase() === "application/ld+json";
      if (!isTitle && !isData) return undefined;
      head.push(`${isTitle ? "title" : "JSON-LD"}: ${value}`);
      return { content: "", skip: true };
    },
  };
  const body = htmlToMarkdown(html, { hooks: [hook] });
  // A page that they would have filled must not pass for an empty one.
  if (scripts > 0) head.unshift(`scripts that were not run: ${scripts}`);
  const said = head
    .map((line) => cutTo(line.replaceAll(/\s+/g, " ").trim(), HEAD_LINE_LENGTH))
    .join("\n");
  return said === "" ? body : `---\n${cutTo(said, HEAD_LENGTH)}\n---\n\n${body}`;
}

function cutTo(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()} [cut]` : text;
}

/** Undefined for what is not text. */
export function textOfWebPage(bytes: Buffer, { url, type }: PageSource): string | undefined {
  const isHtml = type
    ? /^\s*(?:text\/html|application\/xhtml)/i.test(type)
    : /^\s*<(?:!doctype html|html)/i.test(bytes.toString("utf8", 0, SNIFFED_BYTES).trim());
  const text = decode(bytes, type, isHtml || type.includes("xml"));
  if (isHtml) return markdownOf(text, url);
  return text.includes("\0") ? undefined : text;
}
