import { VIEW_LIMITS } from "@skapi/protocol/view";
import { isScalar, isSeq, parseDocument } from "yaml";
import { badSkill, type KeyLines } from "./front-matter.ts";

export type PublicFields = Record<keyof typeof VIEW_LIMITS, string>;
type Field = keyof PublicFields;

const BLOCK_HEADER = /^([|>])[+\-\d]{0,2}(?:\s+#.*)?$/;
const QUOTED = /^(?:"([^]*)"|'([^]*)'|“([^“”]*)”)$/;
/** As in `"Ship it" or "deploy"`, where the outer quotes are no pair. */
const STARTS_WITH_QUOTATION = /^(?:"[^"]*[^\s"\\]"[ ,][^"]*"[^"]|'[^']*[^\s']'[ ,][^']*'[^'])/;
/** In prose, `#` is more often a channel or a ticket. A comment is set off from the sentence. */
const PROSE_COMMENT = /(?:^|\s\s|\t|(?<=[.!?。]) )#(?: .*)?$/;
const COMMENT = /(?:^|\s)#.*$/;
/** Claude Code takes the body's first paragraph. Here the body is private, its title too. */
const UNDESCRIBED = "This skill has no description.";
const NO_FRONT_MATTER =
  "It has no front matter, so callers see only its name. To tell them what it does, start the " +
  "file with a line of ---, then description:, then --- again.";

/** The value as YAML reads it, if that is a quoted or block text or a list of texts. */
function yamlText(head: string, rest: string[]): string | undefined {
  const source = [`key: ${head}`, ...rest].join("\n");
  const document = parseDocument(source, { schema: "failsafe", prettyErrors: false });
  if (document.errors.length > 0) return undefined;
  const node = document.get("key", true);
  if (isScalar(node)) return node.type === "PLAIN" ? undefined : String(node.value);
  if (!isSeq(node) || node.flow || !node.items.every(isScalar)) return undefined;
  return node.items.map((item) => String(item.value)).join("\n");
}

function fold(lines: string[]): string {
  return lines.join("\n").replaceAll(/\n+/g, (breaks) => breaks.slice(1) || " ");
}

/** Takes off quotes that YAML refuses because of what is between them. */
function unquote(text: string): string {
  const [, double, single, curly] = QUOTED.exec(text) ?? [];
  if (STARTS_WITH_QUOTATION.test(text)) return text;
  return double?.replaceAll('\\"', '"') ?? single?.replaceAll("''", "'") ?? curly ?? text;
}

/** The lines that go on with a value. Prose may lack its indent, but only up to a gap. */
function continuation({ head, lines }: KeyLines, isProse: boolean): string[] {
  const rest = lines.slice(1).filter((line) => head.trim() !== "" || !line.startsWith("#"));
  const end = rest.findIndex(
    (line, at) =>
      /^\S/.test(line) && (!isProse || /^[#<]/.test(line) || rest[at - 1]?.trim() === ""),
  );
  return (end < 0 ? rest : rest.slice(0, end)).map((line) => line.trim());
}

/** What the author meant, where YAML would refuse the value, cut it short or give it a type. */
function readText(entry: KeyLines, field: Field, warnings: string[]): string {
  const head = entry.head.trim();
  const rest = entry.lines.slice(1);
  const exact = yamlText(head, /^["']/.test(head) ? rest.map((line) => ` ${line}`) : rest);
  if (exact !== undefined) return exact.trim();
  if (rest.some((line) => /^[^\s#]/.test(line))) {
    warnings.push(
      `The text below ${entry.key} on line ${entry.line} is not indented. Check how it was read.`,
    );
  }

  const isProse = field === "description" || field === "whenToUse";
  const own = continuation(entry, isProse);
  const style = BLOCK_HEADER.exec(head)?.[1];
  if (style !== undefined) return (style === "|" ? own.join("\n") : fold(own)).trim();
  const lines = [head.replace(/^[|>][+-]? /, ""), ...own.filter((line) => !line.startsWith("# "))];
  const comment = isProse ? PROSE_COMMENT : COMMENT;
  const text = fold(lines.map((line) => line.replace(comment, "").trim())).trim();
  return text === "~" || text === "null" ? "" : unquote(text).trim();
}

export function readField(entries: KeyLines[], field: Field, warnings: string[]): string {
  const named = entries.filter(
    (entry) => entry.key.replaceAll(/[ _-]/g, "").toLowerCase() === field.toLowerCase(),
  );
  // `Description:` stands in for `description:`, but beside it is a line of some other text.
  const exact = named.filter((entry) => /^[a-z]/.test(entry.key));
  const found = exact.length > 0 ? exact : named;
  const [text = "", ...others] = new Set(found.map((entry) => readText(entry, field, warnings)));
  if (others.length > 0) {
    const lines = found
      .slice(0, 4)
      .map((entry) => entry.line)
      .join(" and ");
    throw badSkill(`The front matter gives ${found[0]?.key} on lines ${lines}. Keep one.`);
  }
  return text;
}

export function checkPublicFields(fields: PublicFields): void {
  if (!fields.description?.trim()) {
    throw badSkill("The skill has no description. Add one: it is never taken from the body.");
  }
  for (const [field, limit] of Object.entries(VIEW_LIMITS)) {
    const { length } = fields[field as Field];
    if (length > limit) {
      throw badSkill(`The ${field} has ${length} characters, over the limit of ${limit}.`);
    }
  }
  if (fields.name === "" || /\p{Cc}/u.test(fields.name + fields.version)) {
    throw badSkill("The name and the version must each be one line of printable text.");
  }
}

export function readPublicFields(
  entries: KeyLines[],
  defaultName: string,
  warnings: string[],
): PublicFields {
  if (entries.length === 0) warnings.push(NO_FRONT_MATTER);
  const fields = {
    name: (readField(entries, "name", warnings) || defaultName).normalize(),
    description: entries.length === 0 ? UNDESCRIBED : readField(entries, "description", warnings),
    whenToUse: readField(entries, "whenToUse", warnings),
    version: readField(entries, "version", warnings) || "0",
  };
  checkPublicFields(fields);
  return fields;
}
