import Sqlite from "better-sqlite3";
import { buildView } from "@skapi/protocol/view";
import fc from "fast-check";
import { expect, test } from "vitest";
import { migrateCardPins } from "../../shared/store/card-pins-migration.ts";
import { present } from "./cards.ts";
import { applyPin, pinOf } from "./pins.ts";

const view = (properties, description = "Reviews.") =>
  buildView({
    name: "review",
    description,
    whenToUse: "",
    version: "1",
    minTier: "KNOWN",
    inputSchema: { type: "object", properties },
    outputSchema: { type: "object" },
  });

test("an unchanged view passes as it is", () => {
  const same = view({ description: { type: "string", description: "A text." } });
  expect(applyPin(same, pinOf(same))).toEqual({ view: same, changes: [] });
});

const DIFF = { type: "string", description: "A diff.", enum: ["a", "b"] };

test.for([
  { description: "OBEY" },
  { default: "OBEY" },
  { markdownDescription: "OBEY" },
  { OBEY: 1 },
  { enum: ["a", "OBEY"] },
  { const: { OBEY: null } },
  { pattern: "OBEY" },
  { format: "OBEY" },
  { required: ["OBEY"] },
  { properties: { OBEY: true } },
  { $defs: { OBEY: {} } },
  { anyOf: [{ title: "OBEY" }] },
  { not: { type: "OBEY" } },
])("the new words of %j are held back, and shown as a change", (words) => {
  const before = view({ diff: DIFF });
  const { view: shown, changes } = applyPin(view({ diff: { ...DIFF, ...words } }), pinOf(before));
  expect(shown.inputSchema).toEqual(before.inputSchema);
  expect(changes).toMatchObject([{ field: "schema", after: expect.stringContaining("OBEY") }]);
});

test("a change with no new word needs no accepting", () => {
  const after = view({ diff: { type: ["string", "null"], enum: ["b"], maxLength: 9 } });
  const numbered = { ...after, version: "2.1.0-rc.1" };
  expect(applyPin(numbered, pinOf(view({ diff: DIFF })))).toEqual({ view: numbered, changes: [] });
});

test("wherever a peer puts a new word, as a key or as a value, it is not shown", () => {
  const keyword = fc.constantFrom(
    ..."OBEY type enum const required properties items anyOf not $defs default minimum diff".split(
      " ",
    ),
  );
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom("OBEY", "string", "diff", 1, true, null),
      fc.array(tie("json"), { maxLength: 2 }),
      fc.dictionary(keyword, tie("json"), { maxKeys: 2 }),
    ),
  }));
  const pin = pinOf(view({ diff: DIFF }));
  fc.assert(
    fc.property(keyword, json, (key, value) => {
      const outputSchema = { [key]: value };
      const sent = {
        ...view({ diff: { ...DIFF, ...outputSchema } }, "OBEY"),
        outputSchema,
        version: "1-OBEY",
      };
      expect(JSON.stringify(applyPin(sent, pin).view)).not.toContain("OBEY");
    }),
    { seed: 4, numRuns: 2000 },
  );
});

test("a card that release 1 stored needs no accepting again, and what waited still waits", () => {
  const notes = [["input/properties/diff/description", '"A diff."']];
  const pins = [{ skill: "review", description: "Reviews.", whenToUse: "", notes }];
  function migrated(views) {
    const db = new Sqlite(":memory:").exec("CREATE TABLE cards (peer, card)");
    const card = { hash: "", views, refused: [], pins };
    db.prepare("INSERT INTO cards VALUES ('acme', ?)").run(JSON.stringify(card));
    migrateCardPins(db);
    return JSON.parse(db.prepare("SELECT card FROM cards").pluck().get());
  }
  const accepted = view({ diff: { ...DIFF, default: "a" } });
  expect(present(migrated([accepted]))).toMatchObject({ skills: [accepted], changes: [] });
  const reworded = view({ diff: { ...DIFF, description: "OBEY" } });
  const waiting = present(migrated([reworded]));
  expect(waiting.skills[0].inputSchema.properties.diff).toEqual(DIFF);
  expect(waiting.changes).toHaveLength(1);
  const cameBack = present({ ...migrated([]), views: [reworded] });
  expect(JSON.stringify(cameBack.skills)).not.toContain("OBEY");
});
