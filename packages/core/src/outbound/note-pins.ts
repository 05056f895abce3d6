// Release 1 stored only the notes of a schema, and showed the rest as the peer sent it.

import { isJsonObject, type Json, type JsonObject } from "@skapi/protocol/json";
import type { SkillView } from "@skapi/protocol/view";
import type { Pin } from "./pins.ts";

export interface NotePin {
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

type Replace = (path: string) => Json | undefined;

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
      const mapped = isNote ? replace(at) : mapNotes(member, at, replace, NAMED_SCHEMAS.has(key));
      return mapped === undefined ? [] : [[key, mapped]];
    }),
  );
}

/** What release 1 showed of this view counts as accepted, and what it held back stays held back. */
export function fromNotePin({ notes, ...texts }: NotePin, view: SkillView): Pin {
  const pinned = new Map(notes);
  const accepted: Replace = (path) => {
    const note = pinned.get(path);
    return note === undefined ? undefined : (JSON.parse(note) as Json);
  };
  return {
    ...texts,
    version: view.version,
    inputSchema: mapNotes(view.inputSchema, "input", accepted) as JsonObject,
    outputSchema: mapNotes(view.outputSchema, "output", accepted) as JsonObject,
  };
}
