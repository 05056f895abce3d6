// Release 1 stored only the notes of a schema, and showed the rest as the peer sent it.

import { isJsonObject, type Json } from "@skapi/protocol/json";
import type { SkillView } from "@skapi/protocol/view";
import type { Database } from "better-sqlite3";

interface NotePin {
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

/**
 * What release 1 showed of this view counts as accepted, and what it held back stays held back. Of
 * a skill that has left the card no schema is known, so one that comes back waits to be accepted.
 */
function wholePin({ notes, ...texts }: NotePin, view: SkillView | undefined): object {
  const pinned = new Map(notes);
  const accepted: Replace = (path) => {
    const note = pinned.get(path);
    return note === undefined ? undefined : (JSON.parse(note) as Json);
  };
  return {
    ...texts,
    version: view?.version ?? "",
    inputSchema: mapNotes(view?.inputSchema ?? {}, "input", accepted),
    outputSchema: mapNotes(view?.outputSchema ?? {}, "output", accepted),
  };
}

export function migrateCardPins(db: Database): void {
  const rows = db.prepare<[], { peer: string; card: string }>("SELECT peer, card FROM cards").all();
  for (const row of rows) {
    const card = JSON.parse(row.card) as { views: SkillView[]; pins: (NotePin | object)[] };
    const views = new Map(card.views.map((view) => [view.name, view]));
    card.pins = card.pins.map((pin) =>
      "notes" in pin ? wholePin(pin, views.get(pin.skill)) : pin,
    );
    db.prepare("UPDATE cards SET card = ? WHERE peer = ?").run(JSON.stringify(card), row.peer);
  }
}
