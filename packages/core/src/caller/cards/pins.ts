import type { CardChange } from "@skapi/protocol/control/calls";
import { isJsonObject, type Json, type JsonObject } from "@skapi/protocol/json";
import { type Outreach, reachWords } from "@skapi/protocol/reach";
import { APPLICATORS, ASSERTIONS, isNames } from "@skapi/protocol/schema/keywords";
import type { SkillView } from "@skapi/protocol/view";

/** A view as the caller accepted it, since a model may read any of its words as instructions. */
export interface Pin extends Omit<SkillView, "name" | "minTier" | "hash"> {
  skill: string;
  /** Undefined if an older release pinned it. */
  reach?: Outreach[];
}

type Rewording = Pick<CardChange, "before" | "after">;

const MAX_SHOWN_PATH = 200;
const NUMBERED_VERSION = /^v?\d+(\.\d+)*(-(alpha|beta|rc)\.?\d*)?$/;
const SUBSCHEMAS = new Map([
  ...APPLICATORS,
  ["additionalItems", "one"],
  ["$defs", "named"],
  ["definitions", "named"],
]);
const FLAGS = new Set(["default", "nullable", "deprecated", "readOnly", "writeOnly"]);

function isWordless(value: Json): boolean {
  return value === null || typeof value === "number" || typeof value === "boolean";
}

/** Only a keyword that is known, with a value that has no room for text, may change unseen. */
function mayChangeUnseen(keyword: string, value: Json): boolean {
  const [holds] = ASSERTIONS.get(keyword) ?? [];
  if (keyword === "type") return holds?.(value) === true;
  return (
    isWordless(value) && (holds !== undefined || FLAGS.has(keyword) || SUBSCHEMAS.has(keyword))
  );
}

function member(holder: Json | undefined, key: string): Json | undefined {
  return isJsonObject(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;
}

function reworded(path: string, before: Json | undefined, after: Json): Rewording[] {
  const [old, fresh] = [JSON.stringify(before), JSON.stringify(after)];
  if (old === fresh) return [];
  const at = path.length > MAX_SHOWN_PATH ? `…${path.slice(-MAX_SHOWN_PATH).toWellFormed()}` : path;
  return [{ before: before === undefined ? "" : `${at}: ${old}`, after: `${at}: ${fresh}` }];
}

function newInKeyword(path: string, keyword: string, value: Json, accepted?: Json): Rewording[] {
  if (mayChangeUnseen(keyword, value)) return [];
  const [at, old, holds] = [
    `${path}/${keyword}`,
    member(accepted, keyword),
    SUBSCHEMAS.get(keyword),
  ];
  if (holds === "one" && isJsonObject(value)) return newWords(at, value, old);
  if ((holds === "list" || keyword === "items") && Array.isArray(value)) {
    const olds = Array.isArray(old) ? old : [];
    return value.flatMap((schema, index) => newWords(`${at}/${index}`, schema, olds[index]));
  }
  if (holds === "named" && isJsonObject(value)) {
    return Object.entries(value).flatMap(([name, schema]) => {
      const known = member(old, name);
      const where = `${at}/${name}`;
      return known === undefined ? reworded(where, known, schema) : newWords(where, schema, known);
    });
  }
  if (keyword === "enum" && Array.isArray(value)) {
    const known = new Set([old ?? []].flat().map((one) => JSON.stringify(one)));
    if (value.every((one) => isWordless(one) || known.has(JSON.stringify(one)))) return [];
  }
  if (keyword === "required" && isNames(value)) {
    const declared = member(accepted, "properties");
    const known = new Set([old ?? []].flat());
    if (value.every((name) => known.has(name) || member(declared, name) !== undefined)) return [];
  }
  return reworded(at, old, value);
}

/** The words of a schema that the accepted one does not have in the same place. */
function newWords(path: string, schema: Json, accepted: Json | undefined): Rewording[] {
  if (!isJsonObject(schema)) return isWordless(schema) ? [] : reworded(path, accepted, schema);
  return Object.entries(schema).flatMap(([keyword, value]) =>
    newInKeyword(path, keyword, value, accepted),
  );
}

export function pinOf(view: SkillView, reach: Outreach[] = []): Pin {
  const { name: skill, description, whenToUse, version, inputSchema, outputSchema } = view;
  return { skill, description, whenToUse, version, inputSchema, outputSchema, reach };
}

/** To reach less needs no accepting. */
export function gainedReach({ skill, reach: accepted = [] }: Pin, reach: Outreach[]): CardChange[] {
  if (reach.every((name) => accepted.includes(name))) return [];
  return [{ skill, field: "reach", before: reachWords(accepted), after: reachWords(reach) }];
}

/** The view with no word that was not accepted, and what is held back. */
export function applyPin(view: SkillView, pin: Pin): { view: SkillView; changes: CardChange[] } {
  const { skill } = pin;
  const changes: CardChange[] = [];
  function text(field: "description" | "whenToUse" | "version"): string {
    const [before, after] = [pin[field], view[field]];
    if (before !== after) changes.push({ skill, field, before, after });
    return before;
  }
  function schema(path: string, current: JsonObject, accepted: JsonObject): JsonObject {
    const held = newWords(path, current, accepted);
    for (const one of held) changes.push({ skill, field: "schema", ...one });
    return held.length === 0 ? current : accepted;
  }
  const shown: SkillView = {
    name: skill,
    description: text("description"),
    whenToUse: text("whenToUse"),
    version: NUMBERED_VERSION.test(view.version) ? view.version : text("version"),
    inputSchema: schema("input", view.inputSchema, pin.inputSchema),
    outputSchema: schema("output", view.outputSchema, pin.outputSchema),
    minTier: view.minTier,
    hash: view.hash,
  };
  return { view: shown, changes };
}
