import { VIEW_LIMITS } from "@skapi/protocol/view";
import { isScalar, isSeq, parseDocument } from "yaml";
import { badSkill, type Entry } from "./front-matter.ts";

export type PublicFields = Record<keyof typeof VIEW_LIMITS, string>;
type Field = keyof PublicFields;

const BLOCK_HEADER = /^([|>])[+\-\d]{0,2}(?:\s+#.*)?$/;
const QUOTED = /^(?:"([^]*)"|'([^]*)'|“([^“”]*)”)$/;
/** In prose, `#` is more often a channel or a ticket. A comment is set off from the sentence. */
const PROSE_COMMENT = /(?:^|\s\s|\t|(?<=[.!?。]) )#(?: .*)?$/;
const COMMENT = /(?:^|\s)#.*$/;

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

/** What the author meant, where YAML would refuse the value, cut it short or give it a type. */
function readText(entry: Entry, field: Field, warnings: string[]): string {
  const head = entry.head.trim();
  const rest = entry.lines.slice(1).filter((line) => !line.startsWith("#"));
  const exact = yamlText(head, rest);
  if (exact !== undefined) return exact.trim();

  const isProse = field === "description" || field === "whenToUse";
  const stray = rest.findIndex(
    (line, at) => /^\S/.test(line) && (!isProse || (!rest[at - 1]?.trim() && at > 0)),
  );
  const own = stray < 0 ? rest : rest.slice(0, stray);
  if (rest.some((line) => /^[^\s-]/.test(line))) {
    warnings.push(`Line ${entry.line}: text after ${entry.key} is not indented. Check the result.`);
  }

  const style = BLOCK_HEADER.exec(head)?.[1];
  const trimmed = own.map((line) => line.trim());
  if (style !== undefined) return (style === "|" ? trimmed.join("\n") : fold(trimmed)).trim();
  const lines = [head, ...trimmed.filter((line) => !line.startsWith("# "))];
  const text = fold(
    lines.map((line) => line.replace(isProse ? PROSE_COMMENT : COMMENT, "").trim()),
  ).trim();
  if (text === "~" || text === "null") return "";
  const [, double, single, curly] = QUOTED.exec(text) ?? [];
  return (double?.replaceAll('\\"', '"') ?? single?.replaceAll("''", "'") ?? curly ?? text).trim();
}

function readField(entries: Entry[], field: Field, warnings: string[]): string {
  const named = entries.filter(
    (entry) => entry.key.replaceAll(/[_-]/g, "").toLowerCase() === field.toLowerCase(),
  );
  // `Description:` stands in for `description:`, but beside it is a line of some other text.
  const exact = named.filter((entry) => /^[a-z]/.test(entry.key));
  const found = exact.length > 0 ? exact : named;
  const [text = "", ...others] = new Set(found.map((entry) => readText(entry, field, warnings)));
  if (others.length > 0) {
    const lines = found.map((entry) => entry.line).join(" and ");
    throw badSkill(`The front matter gives ${found[0]?.key} on lines ${lines}. Keep one.`);
  }
  return text;
}

export function checkPublicFields(fields: PublicFields): void {
  if (fields.description.trim() === "") {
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
  entries: Entry[],
  defaultName: string,
  warnings: string[],
): PublicFields {
  const fields = {
    name: (readField(entries, "name", warnings) || defaultName).normalize(),
    description: readField(entries, "description", warnings),
    whenToUse: readField(entries, "whenToUse", warnings),
    version: readField(entries, "version", warnings) || "0",
  };
  checkPublicFields(fields);
  return fields;
}
