import { Config } from "@skapi/host/home/config-schema";
import { expect, test } from "vitest";
import { resultLength } from "./conversation.ts";
import { modelEndpoint, modelProblem } from "./model-config.ts";

const COMMON = { name: "common", url: "https://one.example/v1", key: "common-key" };
const configWith = (model, common = COMMON) =>
  Config.parse({ model: common, skills: { own: { model } } });
const own = ({ skills }) => ({ view: { name: "own" }, configured: skills.get("own") });

test.for([
  [{ name: "claude-big" }, { url: COMMON.url, key: "common-key", provider: "openai-compatible" }],
  [
    { name: "big", key: "own-key" },
    { url: COMMON.url, key: "own-key" },
  ],
  [
    { name: "big", url: "https://two.example/v1" },
    { url: "https://two.example/v1", key: undefined },
  ],
  [
    { name: "big", provider: "openrouter", key: "own-key" },
    { url: "https://openrouter.ai/api/v1", key: "own-key" },
  ],
])("a skill's own model %j has the common key only on the common server", ([model, expected]) => {
  const config = configWith(model);
  expect(modelEndpoint(config, own(config)).value).toMatchObject({ name: model.name, ...expected });
  expect(modelEndpoint(config, { ...own(config), configured: {} }).value).toMatchObject(COMMON);
});

test.for([
  [{ name: "big", provider: "google" }, /no key.*skills\.own\.model\.key/],
  [{ name: "big", key_env: "UNSET_KEY" }, /no key.*UNSET_KEY/],
  [{ name: "big", provider: "azure" }, /no server.*skills\.own\.model\.url/],
])("the problem of %j names the skill's setting", ([model, words]) => {
  const config = configWith(model);
  expect(modelProblem(config, own(config))).toMatch(words);
});

test("a skill's results are sized for its own model", () => {
  const config = configWith({ name: "small", context_tokens: 4096 });
  expect([resultLength(config, own(config)), resultLength(config)]).toEqual([3072, 48 * 1024]);
});
