import { expect, test } from "vitest";
import { offerOf } from "./offer.ts";

test("text that the user could not see is dropped from the schemas' descriptions", () => {
  const field = { type: "string", description: "A diff.\u{E0041}\u202E", const: "a\u200Bb" };
  const schema = { type: "object", properties: { description: field } };
  const view = { name: "a", description: "A.", whenToUse: "" };
  const { tool } = offerOf(
    { id: "1", name: "peer" },
    { ...view, inputSchema: schema, outputSchema: schema } as never,
    undefined,
  );
  const shown = { properties: { description: { ...field, description: "A diff." } } };
  expect(tool).toMatchObject({ inputSchema: shown, outputSchema: shown });
});
