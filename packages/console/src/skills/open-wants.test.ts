import { Permissions } from "@skapi/protocol/control/permissions";
import { DAY } from "@skapi/protocol/units";
import { expect, test } from "vitest";
import { openWants } from "./open-wants.ts";

const LINE = "skapi skill allow pdf web";

function shown(allowed, age) {
  const wanted = [{ skill: "pdf", what: "web" }];
  const entry = { skill: "pdf", time: new Date(0).toJSON(), reason: `Run: ${LINE}`, wanted };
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

test("a want shows once, for a week, or until it is allowed", () => {
  expect(shown({ shell: true }, 6 * DAY)).toEqual([`Run: ${LINE}`]);
  expect(shown({}, 8 * DAY)).toEqual([]);
  expect(shown({ web: true }, 0)).toEqual([]);
});
