import { expect, test } from "vitest";
import { parseConfig } from "./home/config.ts";
import { parseYaml } from "./yaml-text.ts";

test("lines may end in CR alone, also after a comment", () => {
  const config = parseConfig("# mine\rlimits:\r  steps: 7\r", "config.yaml");
  expect(config.limits.steps).toBe(7);
});

test.for([
  "model:\n  name:\u00A0big",
  "model:\n  name: \u00A0big",
  "model:\n  name: big\u00A0",
  "model:\n  name: big\u00A0# the best",
  "model:\n  name\u00A0: big",
  "model:\n\u00A0\u00A0name: big",
  "# mine\nmodel:\u00A0\n  name: big",
  "model:\n  name:\u3000big\n  url: http://localhost",
  "list:\n  -\u00A0one",
])("%j is refused for its odd space", (text) => {
  expect(() => parseConfig(text, "config.yaml")).toThrow(/line 2: it has a no-break space/);
});

test("a no-break space inside a text, in quotes or in a comment is the user's own", () => {
  const { document, oddSpace } = parseYaml(
    '# a:\u00A0b\na: 10\u00A0km\nd: prix:\u00A04\nb: "x:\u00A0y"\nc: |\n  x:\u00A0y',
  );
  expect(oddSpace).toBeUndefined();
  expect(document.toJS()).toEqual({
    a: "10\u00A0km",
    d: "prix:\u00A04",
    b: "x:\u00A0y",
    c: "x:\u00A0y\n",
  });
});
