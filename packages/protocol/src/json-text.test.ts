import fc from "fast-check";
import { expect, test } from "vitest";
import { formatExactly, inexactNumber, parseKeepingDigits } from "./json-text.ts";
import { droppedKeys } from "./schema/dropped.ts";
import { applyFields } from "./schema/fields.ts";
import { parsePayload } from "./wire/payload.ts";

test("whatever JavaScript writes is exact, and digits in a string are no number", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => inexactNumber(JSON.stringify(value)) === undefined),
    { seed: 1, numRuns: 500 },
  );
  expect(
    inexactNumber(String.raw`{"a\"1e999":"\\","b":[6.02e23,0.0e5,0.12345678901234567890]}`),
  ).toBe(undefined);
});

test("an integer is found out just when parsing would change it, and can keep its digits", () => {
  fc.assert(
    fc.property(fc.bigInt(-(2n ** 57n), 2n ** 57n), (id) => {
      const text = `{"ids":[1,${id}]}`;
      const changes = JSON.stringify(JSON.parse(text)) !== text;
      expect(inexactNumber(text)).toBe(changes ? String(id) : undefined);
      expect(JSON.stringify(parseKeepingDigits(text))).toBe(text);
    }),
    { seed: 2, numRuns: 500 },
  );
});

test.for(["9007199254740993", "-1234567890123456789.0", "1e999", "1E-999"])(
  "%s is refused in a payload and in every form of a field",
  (number) => {
    const payload = parsePayload(`{"n":${number}}`, { payload: 99, depth: 9 });
    expect(payload).toMatchObject({ error: { reason: expect.stringContaining(number) } });
    const properties = { n: { type: "number" }, list: { type: "array" }, map: { type: "object" } };
    for (const field of [
      ["n", number],
      ["list", `[${number}]`],
      ["map", `{"n":${number}}`],
    ]) {
      const { error } = applyFields({ type: "object", properties }, {}, [field]);
      expect(error, field[0]).toContain("exactly");
    }
  },
);

test("NaN and Infinity do not become null", () => {
  expect(formatExactly({ a: null })).toBe('{"a":null}');
  expect(() => formatExactly({ a: { rate: NaN } })).toThrow("rate is NaN");
  expect(() => formatExactly([-Infinity])).toThrow("-Infinity");
});

test("a dropped key is named at any depth", () => {
  const given = { a: 1, filter: { shelf: 4 }, rows: [{ id: 1, x: 2 }, { x: 3 }] };
  expect(droppedKeys(given, { filter: {}, rows: [{ id: 1 }, {}] })).toEqual([
    "a",
    "filter.shelf",
    "rows[].x",
  ]);
});
