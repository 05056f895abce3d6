// YAML as people save and paste it.

import {
  type Document,
  type DocumentOptions,
  isCollection,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  parseDocument,
  type ParseOptions,
  Scalar,
  type SchemaOptions,
  visit,
} from "yaml";

const ODD = String.raw`(?:[^\S \t\r\n]|\u200B)`;
/** Where YAML needs a plain space. It takes any other for a letter, and so reads something else. */
const MISPLACED_SPACE = new RegExp(`^[ \\t]*-?${ODD}|${ODD}[ \\t]*(?:#|$)`, "m");
const AFTER_KEY = new RegExp(`(?<=^[ \\t-]*|[{,] *)[\\w.-]+:${ODD}`, "m");

export interface ParsedYaml {
  document: Document.Parsed;
  /** What the offsets count in. */
  text: string;
  lineAt: (offset: number) => number;
  /** It explains any error that the document has, and may be why it has none. */
  oddSpace: { offset: number; cause: string } | undefined;
}

function findOddSpace(document: Document.Parsed, text: string): number | undefined {
  let offset: number | undefined;
  visit(document, {
    Scalar(_, { type, range }) {
      if (type !== Scalar.PLAIN || !range) return undefined;
      const lineStart = text.lastIndexOf("\n", range[0]) + 1;
      const [misplaced, afterKey] = [
        text.slice(range[0], range[1]).search(MISPLACED_SPACE),
        text.slice(Math.max(lineStart, range[0] - 80), range[1]).search(AFTER_KEY),
      ];
      if (misplaced < 0 && afterKey < 0) return undefined;
      offset = misplaced < 0 ? Math.max(lineStart, range[0] - 80) + afterKey : range[0] + misplaced;
      return visit.BREAK;
    },
  });
  const [error] = document.errors;
  if (offset !== undefined || error === undefined) return offset;
  const start = text.lastIndexOf("\n", error.pos[0]) + 1;
  return new RegExp(`^.*${ODD}`).test(text.slice(start)) ? start : undefined;
}

export function parseYaml(
  saved: string,
  options: ParseOptions & DocumentOptions & SchemaOptions = {},
): ParsedYaml {
  // YAML ends a line at a CR alone too, and the library does not.
  const text = saved.replaceAll(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    ...options,
  });
  const offset = findOddSpace(document, text);
  const cause =
    "it has a no-break space, or another that only looks plain. Type a plain space in its place";
  return {
    document,
    text,
    lineAt: (at) => lineCounter.linePos(at).line,
    oddSpace: offset === undefined ? undefined : { offset, cause },
  };
}

/** The offset of the key or item at a path, or of the nearest one above it that is written. */
export function offsetOf(
  node: unknown,
  [first, ...rest]: readonly PropertyKey[],
): number | undefined {
  if (first === undefined || !isCollection(node)) return undefined;
  const pair = isMap(node)
    ? node.items.find(({ key }) => isScalar(key) && String(key.value) === first)
    : { key: node.items[Number(first)], value: node.items[Number(first)] };
  return offsetOf(pair?.value, rest) ?? (isNode(pair?.key) ? pair.key.range?.[0] : undefined);
}
