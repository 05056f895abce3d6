import { Permissions } from "@skapi/protocol/control/permissions";
import { DAY } from "@skapi/protocol/units";
import { expect, test } from "vitest";
import { openWants } from "./open-wants.ts";

function shown(words, allowed = {}, age = 0) {
  const line = `skapi skill allow pdf ${words}`;
  const entry = { skill: "pdf", time: new Date(0).toJSON(), reason: `Run: ${line}`, allow: [line] };
  const skill = {
    name: "pdf",
    state: "served",
    permissions: Permissions.parse(allowed),
    readiness: {},
  };
  return openWants([entry, entry] as never, [skill] as never, age).map(
    ({ why, lines }) => why + lines.join(),
  );
}

test("a want shows once, for a week", () => {
  expect(shown("web", {}, 6 * DAY)).toEqual(["Run: skapi skill allow pdf web"]);
  expect(shown("web", {}, 8 * DAY)).toEqual([]);
});

test.for([
  ["web", { web: true }, { shell: true }],
  ["--python pypdf", { python: ["pypdf>=5"] }, { python: ["pypdf2"] }],
  ["--npm @a/b", { npm: ["@a/b@9"] }, { npm: ["@a/c"] }],
  ["--share 'forms/a b.md'", { share: ["forms"] }, { share: ["form"] }],
  [
    "--fetch https://a.example/",
    { fetch: ["https://a.example/"] },
    { fetch: ["https://a.example/v1/"] },
  ],
])("%s goes when it is allowed, and only then", ([words, enough, other]) => {
  expect([shown(words, enough).length, shown(words, other).length]).toEqual([0, 1]);
});
