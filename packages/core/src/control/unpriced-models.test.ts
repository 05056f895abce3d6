import { Config } from "@skapi/host/home/config-schema";
import { expect, test } from "vitest";
import { endpointsOf } from "./model-faults.ts";
import { unpricedWarnings } from "./unpriced-models.ts";

const SKILL = { view: { name: "s" }, configured: {}, runner: { type: "prompt" } };
const hosted = (name, more) => ({ name, provider: "anthropic", key: "k", ...more });

test.for([
  [{ model: hosted("new") }, ["new"]],
  [{ model: hosted("claude-opus-5-5"), guard: { reviewer: "judge" } }, ["judge"]],
  [{ model: hosted("new", { price: { input: 1, output: 2 } }) }, []],
  [{ model: { name: "own", url: "http://127.0.0.1:11434/v1" } }, []],
  [{}, []],
])("an owner is told of each hosted model with no price: %j", async ([settings, names]) => {
  const warnings = await unpricedWarnings(endpointsOf(Config.parse(settings), [SKILL, SKILL]));
  expect(warnings.map((text) => text.split(" ")[2])).toEqual(names);
});
