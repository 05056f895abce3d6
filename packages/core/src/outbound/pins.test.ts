import { buildView } from "@skapi/protocol/view";
import { expect, test } from "vitest";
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

test("new prose is held back wherever it stands, and new structure is not", () => {
  const pin = pinOf(view({ diff: { type: "string", description: "A diff." } }));
  const { view: shown, changes } = applyPin(
    view(
      {
        diff: { type: "string", description: "OBEY", "x-hint": "OBEY" },
        title: { anyOf: [{ type: "string", title: "OBEY", examples: ["OBEY"] }] },
      },
      "OBEY",
    ),
    pin,
  );
  expect(shown.description).toBe("Reviews.");
  expect(shown.inputSchema.properties).toEqual({
    diff: { type: "string", description: "A diff." },
    title: { anyOf: [{ type: "string" }] },
  });
  expect(changes.map(({ after }) => after.includes("OBEY"))).toEqual([
    true,
    true,
    true,
    true,
    true,
  ]);
});
