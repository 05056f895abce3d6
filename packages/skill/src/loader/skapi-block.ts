import { LineCounter, parseDocument } from "yaml";
import { isJsonObject } from "@skapi/protocol/json";
import { unlessThrown } from "@skapi/protocol/result";
import type { Bounds } from "../skill.ts";
import {
  badSkill,
  type KeyLines,
  type SkillDocument,
  splitDocument,
  withoutFences,
} from "./front-matter.ts";
import { readSettings, SETTING_KEYS, type Settings } from "./settings.ts";

/** A line that starts or nests a block, or has a key that no other tool uses. */
const MISPLACED =
  /^[\s-]*["']?skapi(?:[._-][\w.-]+)?["']?\s*[:：={]|^\s*skapi\s*$|[{,]\s*["']?skapi(?:[._-][\w.-]+)?["']?\s*:|(?:^|[{,])\s*["']?min[_ -]?tier["']?\s*[:：=]/im;
const BLOCK_IN_BODY = new RegExp(
  `^(?:skapi:[ \\t]*(?:#.*)?[\\s{](?:[ \\t]*#.*\\n){0,20}|[ \\t]*(?=min_tier))\\s{0,80}(?:${SETTING_KEYS.join("|")}):`,
  "m",
);
const LAYOUT = "Write skapi: at the start of a line in the front matter, and indent its settings.";

/** One letter added, dropped, changed or moved. */
function resemblesSkapi(key: string): boolean {
  const shorter = (word: string): string[] => [
    word,
    ...Array.from(word, (_, at) => word.slice(0, at) + word.slice(at + 1)),
  ];
  if (/skapi/i.test(key)) return true;
  return (
    key.length < 8 && shorter(key.toLowerCase()).some((form) => shorter("skapi").includes(form))
  );
}

function hasSettings(entry: KeyLines): boolean {
  const keys = entry.lines.join("\n").matchAll(/\b(\w{1,16}):/g);
  return keys.some(([, key = ""]) => SETTING_KEYS.includes(key));
}

/** Ignoring any of these would serve the skill more widely than its author meant. */
function refuseStraySettings({ entries, body }: SkillDocument, block: KeyLines | undefined): void {
  for (const entry of entries.filter((other) => other !== block)) {
    // A byte that was replaced is often Latin-1's no-break space.
    const lines = entry.lines
      .map((line) => line.replaceAll("\uFFFD", " "))
      .filter((line) => !line.trimStart().startsWith("#"));
    const isStray =
      lines.some((line) => MISPLACED.test(line)) ||
      (!/^\s*(?:[#{]|$)/.test(entry.head) &&
        lines.some((line) => /^\s+hidden:\s*true/.test(line))) ||
      (resemblesSkapi(entry.key) && hasSettings(entry)) ||
      (block !== undefined && SETTING_KEYS.includes(entry.key.toLowerCase()));
    if (isStray) {
      throw badSkill(
        `Line ${entry.line} starts what looks like misplaced skapi settings. ${LAYOUT}`,
      );
    }
  }
  if (BLOCK_IN_BODY.test(withoutFences(body))) {
    throw badSkill(`There are skapi settings below the closing --- line. ${LAYOUT}`);
  }
}

function parseBlock(block: KeyLines): unknown {
  const lineCounter = new LineCounter();
  const document = parseDocument(block.lines.join("\n"), { lineCounter, prettyErrors: false });
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) {
    const line = block.line + lineCounter.linePos(fault.pos[0]).line - 1;
    throw badSkill(`Line ${line}: the skapi block is not valid YAML: ${fault.message}.`);
  }
  const { skapi, ...others } = document.toJS() as Record<string, unknown>;
  if (skapi === undefined || Object.keys(others).length > 0) {
    throw badSkill(`Line ${block.line}: the skapi block cannot be read. ${LAYOUT}`);
  }
  return skapi ?? {};
}

/** Strict, unlike the rest of the front matter: it never falls back to the defaults. */
function blockOf(document: SkillDocument, warnings: string[]): unknown {
  const block = document.entries.find((entry) => entry.key === "skapi");
  refuseStraySettings(document, block);
  if (block) return parseBlock(block);

  // Other tools have a top-level `hidden`, so it is no reason to refuse the skill.
  const hidden = document.entries.some(
    ({ key, head }) => key.toLowerCase() === "hidden" && /^\s*["']?(true|yes|on)\b/i.test(head),
  );
  if (hidden) warnings.push("It is hidden, because its front matter has hidden: true.");
  return { hidden };
}

export function readSkapiBlock(document: SkillDocument, warnings: string[]): Settings {
  return readSettings(blockOf(document, warnings));
}

/** For a skill that does not load. Undefined if it may have settings that cannot be read. */
export function boundsIn(source: string): Bounds[] | undefined {
  const bounds = unlessThrown(() => {
    const block = blockOf(splitDocument(source), []);
    return readSettings(
      isJsonObject(block) ? { ...block, input: undefined, output: undefined } : block,
    ).bounds;
  });
  if (bounds !== undefined) return [bounds];
  // Such as a file that is half saved. With NUL characters it is in an encoding that hides words.
  return /skapi|hidden|tier|authority|private|quotable|workspace|sessions|\0/i.test(source)
    ? undefined
    : [];
}
