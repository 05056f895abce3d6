import { expect, test } from "vitest";
import { Permissions } from "./permissions.ts";
import { commandToAllow, isGivenBy } from "./wanted.ts";

test.for([
  ["web", undefined, true, false],
  ["python", "pypdf", ["pypdf>=5"], ["pypdf2"]],
  ["npm", "@a/b", ["@a/b@9"], ["@a/c"]],
  ["share", "forms/a b.md", ["forms"], ["form"]],
  ["share", "a client's form.md", ["a client's form.md"], ["a clients form.md"]],
  ["fetch", "https://a.example/", ["https://a.example/"], ["https://a.example/v1/"]],
  ["tools", "tickets/search", ["tickets/search"], ["tickets"]],
])("%s %s is given by what covers it, and by nothing else", ([what, value, enough, other]) => {
  const wanted = { skill: "pdf", what, ...(value && { value }) };
  const isGiven = (given) => isGivenBy(Permissions.parse({ [what]: given }), wanted);
  expect([isGiven(enough), isGiven(other)]).toEqual([true, false]);
});

test("a name that a model chose stays one word of the command", () => {
  expect(commandToAllow({ skill: "pdf", what: "web" })).toBe("skapi skill allow pdf web");
  expect(commandToAllow({ skill: "pdf", what: "share", value: "a; b.md" })).toBe(
    "skapi skill allow pdf --share 'a; b.md'",
  );
});
