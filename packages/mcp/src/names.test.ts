import fc from "fast-check";
import { expect, test } from "vitest";
import { traitsOf } from "./clients.ts";
import { toolName as nameFor } from "./names.ts";

const peer = (name) => ({ id: `id of ${name}`, name });
const toolName = (owner, skill, client?) => nameFor(owner, skill, traitsOf(client));

test("a plain name is left as it is, and another stays readable", () => {
  expect(toolName(peer("acme"), "code-review")).toBe("acme__code-review");
  expect(toolName(peer("acme"), "get_sum")).toBe("acme__get_sum");
  expect(toolName(peer("Café Ltd."), "pdf/read")).toMatch(/^Cafe_Ltd__pdf_read__[0-9a-f]{12}$/);
  expect(toolName(peer("公司"), "审查")).toMatch(/^peer__skill__[0-9a-f]{12}$/);
});

test.for([
  ["any", (name) => name],
  ["codex-mcp-client", (name) => name.replaceAll("-", "_")],
  ["gemini-cli-mcp-client", (name) => `mcp_skapi_${name}`],
  ["opencode", (name) => `skapi_${name}`],
])("names suit model APIs, and never collide, as %s client shows them", ([client, shown]) => {
  const unit = fc.constantFrom(
    "a",
    "_",
    "__",
    "-",
    "a-a",
    "a_a",
    " ",
    "é",
    "e",
    "审",
    "a".repeat(40),
  );
  const text = fc.string({ unit, minLength: 1, maxLength: 3 });
  const pairs = fc.uniqueArray(fc.tuple(text, text), { selector: String, minLength: 50 });
  fc.assert(
    fc.property(pairs, (given) => {
      const names = given.map(([owner, skill]) => shown(toolName(peer(owner), skill, client)));
      for (const name of names) expect(name).toMatch(/^[\w-]{1,64}$/);
      expect(new Set(names).size).toBe(given.length);
    }),
    { seed: 9, numRuns: 30 },
  );
});

test("Codex can tell a dash from an underscore, and the dashed name stays", () => {
  const [dashed, other] = ["code-review", "code_review"].map((skill) =>
    toolName(peer("acme"), skill, "codex-mcp-client"),
  );
  expect([dashed, other]).toEqual([
    "acme__code-review",
    expect.stringMatching(/^acme__code_review__\w{12}$/),
  ]);
});

test("a peer cannot spell out another's changed name", () => {
  const victim = toolName(peer("acme ltd"), "review");
  expect(toolName(peer("acme_ltd"), victim.slice("acme_ltd__".length))).not.toBe(victim);
});
