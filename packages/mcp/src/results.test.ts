import { expect, test } from "vitest";
import { traitsOf } from "./clients.ts";
import { howToFor } from "./next-step.ts";
import { failureOf, resultOf } from "./results.ts";

const job = { job: "j1", peer: { id: "1", name: "acme" }, ignored: [] };
function shown(outcome, name = "any", offset = 0) {
  const client = traitsOf(name);
  const style = { client, howTo: howToFor(client), offset, round: 0, canApply: true };
  return resultOf({ job, outcome: { job: "j1", ...outcome } }, style);
}

test("a model is told what a result has cost its user", () => {
  const { content } = shown({ output: {}, charged: { amount: "2.50", currency: "USD" } });
  expect(content.at(-1).text).toContain("Charged 2.50 USD, as job j1.");
});

test.for([
  ["one line", { result: "word ".repeat(20_000) }],
  ["short lines", { result: "a\n".repeat(50_000) }],
  ["wide characters", { result: '😀审"'.repeat(12_000) }],
  ["a structure", { rows: Array.from({ length: 9000 }, (_, id) => ({ id })) }],
])("a long output of %s is read whole, in parts that no client cuts", ([, output]) => {
  const changes = [{ change: "added", path: "a.md" }];
  for (const [client, most] of [
    ["codex-mcp-client", 10_000],
    ["opencode", 40_000],
  ]) {
    let [offset, read] = [0, ""];
    do {
      const { content, structuredContent, isError } = shown({ output, changes }, client, offset);
      const [note, part] = content.map(({ text }) => text);
      expect([structuredContent, isError]).toEqual([undefined, undefined]);
      expect(Buffer.byteLength(JSON.stringify(content))).toBeLessThan(most);
      expect(part.split("\n").length).toBeLessThan(1990);
      expect(note.includes("skapi_apply")).toBe(offset === 0);
      read += part;
      offset = Number(/"offset":(\d+)/.exec(note)?.[1]);
    } while (offset);
    expect(read === (output.result ?? JSON.stringify(output))).toBe(true);
  }
});

test.for([
  [
    "Wait for it with: skapi jobs wait j2",
    'it: call the tool whose name ends in skapi_wait with {"job":"j2"}',
  ],
  ["To make them by hand, read them: skapi jobs diff <job>", 'skapi_diff with {"job":"j1"}'],
  ["To take the others, name their paths: skapi jobs apply <job> <path>...", 'paths in "paths".'],
  ["Its steps so far are kept. Go on with: skapi jobs resume j1", "are kept."],
  ["See what it takes with: skapi discover acme", "takes in the tool's schema."],
  ["Leave these to the user, who can run: skapi jobs apply j1", "run: skapi jobs apply j1"],
])("a model is advised tools, and only its user a command: %s", ([message, ending]) => {
  const { content } = failureOf({ code: "CONFLICT", message }, howToFor(traitsOf()), "j1");
  expect(content[0].text.slice(-ending.length)).toBe(ending);
});

test("a program still gets a long output whole, behind its note", () => {
  const result = "a".repeat(100_000);
  const { structuredContent, content } = shown({ output: { result } });
  expect(Object.entries(structuredContent)).toEqual([
    ["_skapi", content[0].text],
    ["result", result],
  ]);
});
