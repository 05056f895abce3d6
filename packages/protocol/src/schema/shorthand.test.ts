import { expect, test } from "vitest";
import vectors from "../../../../docs/vectors/shorthand.json" with { type: "json" };
import { expandSchema } from "./shorthand.ts";

test.for(vectors)("vector: $name", ({ declared, schema, refused }) => {
  expect(expandSchema(declared)).toEqual(
    refused ? { ok: false, error: expect.any(String) } : { ok: true, value: schema },
  );
});

test("an unknown type is named, with the choices", () => {
  expect(expandSchema({ diff: "text" }).error).toMatch(/"diff".*"text".*str, int/);
});
