import { expect, test } from "vitest";
import { traitsOf } from "./clients.ts";
import { offerOf, skillInput } from "./offer.ts";

test("text that the user could not see is dropped from the schemas' descriptions", () => {
  const field = { type: "string", description: "A diff.\u{E0041}\u202E", const: "a\u200Bb" };
  const schema = { type: "object", properties: { description: field } };
  const view = { name: "a", description: "A.", whenToUse: "" };
  const { tool } = offerOf(
    { id: "1", name: "peer" },
    { ...view, inputSchema: schema, outputSchema: schema } as never,
    { client: traitsOf() },
  );
  const shown = { properties: { description: { ...field, description: "A diff." } } };
  expect(tool).toMatchObject({ inputSchema: shown, outputSchema: shown });
});

function offered(client, properties, rest = {}, facts = {}) {
  const inputSchema = { type: "object", properties, ...rest };
  const view = { name: "a", description: "A.", whenToUse: "", inputSchema, outputSchema: {} };
  return offerOf(
    { id: "1", name: "peer" },
    view as never,
    { client: traitsOf(client), filesDir: facts.workspace && "/w" },
    facts,
  );
}

test("an input's rules are said in words, and values that are listed get their type", () => {
  const { tool } = offered("codex-mcp-client", {
    level: { enum: [1, 2] },
    ids: { type: "array", items: { description: "An id.", pattern: "^a", maxLength: 4 } },
    when: { type: "string", format: "date" },
  });
  expect(tool.inputSchema.properties).toEqual({
    level: { enum: [1, 2], type: "number" },
    ids: {
      type: "array",
      items: expect.objectContaining({ description: 'An id. (pattern: "^a", maxLength: 4)' }),
    },
    when: { type: "string", description: '(format: "date")' },
  });
});

test("the argument that Gemini CLI adds is not sent, and hides no input of the skill's", () => {
  expect(skillInput(offered("any", {}), { a: 1, wait_for_previous: true })).toEqual({ a: 1 });
  const own = { wait_for_previous: { type: "string" }, skapi_next: {} };
  const offer = offered("gemini-cli-mcp-client", own, { required: ["wait_for_previous"] });
  const given = {
    wait_for_previous: true,
    wait_for_previous_: "a",
    skapi_next: null,
    skapi_next_: 2,
  };
  expect(skillInput(offer, given)).toEqual({ wait_for_previous: "a", skapi_next: 2 });
  expect(offer.tool.inputSchema.required).toBeUndefined();
  expect(offer.tool.inputSchema.properties.wait_for_previous_.description).toContain("Required");
});

test("`files` in place of `skapi_files` buys no job, unless the skill may take that", () => {
  const given = { files: ["."] };
  const input = (...schema) => skillInput(offered("any", ...schema, { workspace: true }), given);
  expect(() => input({}, {})).toThrow("nothing was sent. Use skapi_files.");
  expect(() => input({}, { additionalProperties: false })).toThrow("skapi_files");
  expect(input({ files: {} }, {})).toEqual(given);
  expect(input({}, { additionalProperties: true })).toEqual(given);
});
