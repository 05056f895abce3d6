import fc from "fast-check";
import { expect, test } from "vitest";
import { toolName } from "./names.ts";

const peer = (name) => ({ id: `id of ${name}`, name });

test("a plain name is left as it is, and another stays readable", () => {
  expect(toolName(peer("acme"), "code-review")).toBe("acme__code-review");
  expect(toolName(peer("acme"), "get_sum")).toBe("acme__get_sum");
  expect(toolName(peer("Café Ltd."), "pdf/read")).toMatch(/^Cafe_Ltd__pdf_read__[0-9a-f]{12}$/);
  expect(toolName(peer("公司"), "审查")).toMatch(/^peer__skill__[0-9a-f]{12}$/);
});

test("names suit model APIs, and never collide", () => {
  const unit = fc.constantFrom("a", "_", "__", " ", "é", "e", "审", "a".repeat(40));
  const text = fc.string({ unit, minLength: 1, maxLength: 3 });
  const pairs = fc.uniqueArray(fc.tuple(text, text), { selector: String, minLength: 50 });
  fc.assert(
    fc.property(pairs, (given) => {
      const names = given.map(([owner, skill]) => toolName(peer(owner), skill));
      for (const name of names) expect(name).toMatch(/^[\w-]{1,64}$/);
      expect(new Set(names).size).toBe(given.length);
    }),
    { seed: 9, numRuns: 30 },
  );
});

test("a peer cannot spell out another's changed name", () => {
  const victim = toolName(peer("acme ltd"), "review");
  expect(toolName(peer("acme_ltd"), victim.slice("acme_ltd__".length))).not.toBe(victim);
});
