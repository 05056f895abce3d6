import type { CardChange } from "@skapi/protocol/control/calls";
import { isJsonObject, type Json, type JsonObject } from "@skapi/protocol/json";
import type { SkillView } from "@skapi/protocol/view";

/** The prose of a view that the caller has accepted, since a model may read it as instructions. */
export interface Pin {
  skill: string;
  description: string;
  whenToUse: string;
  /** Path in the schemas, and the note's JSON. */
  notes: [path: string, note: string][];
}

const NOTE_KEYWORDS = new Set(["description", "title", "$comment", "examples"]);
/** Their keys are the author's names, so a `description` there is a field and not a note. */
const NAMED_SCHEMAS = new Set([
  "properties",
  "patternProperties",
  "dependentSchemas",
  "$defs",
  "definitions",
]);
const VALUE_KEYWORDS = new Set(["const", "enum", "default"]);

type Replace = (path: string, note: Json) => Json | undefined;

function mapNotes(value: Json, path: string, replace: Replace, named = false): Json {
  if (Array.isArray(value))
    return value.map((item, at) => mapNotes(item, `${path}/${at}`, replace));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, member]) => {
      const at = `${path}/${key}`;
      if (named) return [[key, mapNotes(member, at, replace)]];
      if (VALUE_KEYWORDS.has(key)) return [[key, member]];
      const isNote = NOTE_KEYWORDS.has(key) || key.startsWith("x-");
      const mapped = isNote
        ? replace(at, member)
        : mapNotes(member, at, replace, NAMED_SCHEMAS.has(key));
      return mapped === undefined ? [] : [[key, mapped]];
    }),
  );
}

function mapSchemas(
  view: SkillView,
  replace: Replace,
): Pick<SkillView, "inputSchema" | "outputSchema"> {
  return {
    inputSchema: mapNotes(view.inputSchema, "input", replace) as JsonObject,
    outputSchema: mapNotes(view.outputSchema, "output", replace) as JsonObject,
  };
}

export function pinOf(view: SkillView): Pin {
  const notes: Pin["notes"] = [];
  mapSchemas(view, (path, note) => void notes.push([path, JSON.stringify(note)]));
  return { skill: view.name, description: view.description, whenToUse: view.whenToUse, notes };
}

/** The view's current structure with the pinned prose, and how its own prose differs. */
export function applyPin(view: SkillView, pin: Pin): { view: SkillView; changes: CardChange[] } {
  const skill = view.name;
  const changes: CardChange[] = (["description", "whenToUse"] as const)
    .filter((field) => view[field] !== pin[field])
    .map((field) => ({ skill, field, before: pin[field], after: view[field] }));

  const pinned = new Map(pin.notes);
  const schemas = mapSchemas(view, (path, note) => {
    const [before, after] = [pinned.get(path), JSON.stringify(note)];
    if (before === after) return note;
    changes.push({
      skill,
      field: "schema",
      before: before ? `${path}: ${before}` : "",
      after: `${path}: ${after}`,
    });
    return before === undefined ? undefined : (JSON.parse(before) as Json);
  });
  return {
    view: { ...view, ...schemas, description: pin.description, whenToUse: pin.whenToUse },
    changes,
  };
}
