import { readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { tempHome } from "../../test/temp-home.ts";
import { Config } from "./config-schema.ts";
import { loadConfig, parseConfig } from "./config.ts";
import { shippedPath } from "../shipped.ts";

const EXAMPLE = readFileSync(shippedPath("config/config.example.yaml"), "utf8");
const UNCOMMENTED = EXAMPLE.replaceAll(/^( *)#~ /gm, "$1");

function load(content, env = {}) {
  const home = tempHome();
  writeFileSync(home.config, content);
  return loadConfig(home, env);
}

/** The settings of `schema` that no value in `values` has. */
function missing(schema, values, path) {
  const inner = values.flatMap((value) => Object.values(value));
  const each = schema.items ?? schema.additionalProperties;
  const named = Object.entries(schema.properties ?? {}).flatMap(([key, child]) => {
    const found = values.map((value) => value[key]).filter((value) => value !== undefined);
    return found.length === 0 ? [`${path}.${key}`] : missing(child, found, `${path}.${key}`);
  });
  return each ? [...named, ...missing(each, inner, `${path}.*`)] : named;
}

test("the example holds exactly the defaults", () => {
  expect(parseConfig(EXAMPLE, "example")).toEqual(parseConfig("", "empty"));
});

test("the example shows every setting, and is valid with all of them on", () => {
  const schema = z.toJSONSchema(Config, { io: "input" });
  expect(missing(schema, [parse(UNCOMMENTED)], "")).toEqual([]);
  const lacking = parse(UNCOMMENTED.replace("round: 2", ""));
  expect(missing(schema, [lacking], "")).toEqual([".skills.*.round"]);
  expect(parseConfig(UNCOMMENTED, "example").skills.get("code-review").round).toBe(2);
});

test.for([
  ["a byte order mark", `\uFEFF${UNCOMMENTED}`],
  ["CRLF", UNCOMMENTED.replaceAll("\n", "\r\n")],
  ["trailing blanks and no last newline", UNCOMMENTED.replaceAll("\n", " \t\n").trimEnd()],
  ["a tab after each colon", UNCOMMENTED.replaceAll(/^( *\w+): /gm, "$1:\t")],
  ["quoted numbers", UNCOMMENTED.replaceAll(/: (\d+)$/gm, ': "$1"')],
  ["capitals", UNCOMMENTED.replaceAll("unlimited", "Unlimited").replaceAll("MiB", "MIB")],
  ["document markers", `---\n${UNCOMMENTED}...\n`],
])("a file with %s reads as a clean one", ([, text]) => {
  expect(load(text)).toEqual(load(UNCOMMENTED));
});

test.for([
  ["limits:\n\tdepth: 3\n", /line 2: Tabs/],
  ["# note\nlimts:\n  depth: 3\n", /line 2: limts: there is no such setting/],
  ["limits:\r\n  depth: 3\r\n  runing: 4\r\n", /line 3: limits\.runing: there is no such/],
  ["model:\n  url: http://127.0.0.1\n  nmae: x\n", /line 3: model\.nmae/],
  ["\nmodel:\n  url: http://127.0.0.1\n", /line 2: model\.name/],
  ["limits:\n  call_deadline: 300\n", /line 2: limits\.call_deadline: expected a duration/],
  ["limits:\n  payload: 16 MB\n", /line 2: .*16 MiB/],
  ["limits:\n  depth: 3\n  depth: 4\n", /line 3: .*unique/],
  ["skills:\n  a:\n    unsandboxed: yes\n", /line 3: skills\.a\.unsandboxed/],
  ["skills:\n  a:\n    headers:\n      - origin: ftp://x\n", /line 4: .*headers\.0\.origin/],
  ["model:\n  name: x\n  key: !secret\n", /line 3: .*tag/],
  ["model:\n  name: *other\n", /alias/],
  ["limits:\n---\nmodel:\n", /line 2: Remove/],
  ["just words\n", /line 1: top level/],
])("%j is refused with its place", ([text, message]) => {
  expect(() => load(text)).toThrow(message);
});

test("UTF-16 is read, and a byte that would change a value is refused", () => {
  const text = "model:\n  name: café\n";
  expect(load(Buffer.from(`\uFEFF${text}`, "utf16le")).model.name).toBe("café");
  expect(() => load(Buffer.from(text, "latin1"))).toThrow(/line 2\. Save it as UTF-8/);
});

test("any damage to a file gives settings or BAD_CONFIG", () => {
  const damage = fc.tuple(fc.nat(UNCOMMENTED.length), fc.string({ maxLength: 4 }));
  const property = fc.property(damage, ([at, text]) => {
    let code = "BAD_CONFIG";
    try {
      parseConfig(UNCOMMENTED.slice(0, at) + text + UNCOMMENTED.slice(at + 1), "file");
    } catch (error) {
      code = error.code;
    }
    return code === "BAD_CONFIG";
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a key in the file does not follow a URL from the environment", () => {
  const file = "model: { name: a, url: 'http://127.0.0.1:1/v1', key: secret }";
  expect(load(file, { SKAPI_MODEL: "b" }).model).toMatchObject({ name: "b", key: "secret" });
  expect(load(file, { SKAPI_MODEL_URL: "http://127.0.0.1:2/v1" }).model.key).toBeUndefined();
});
