import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { greyPng } from "@skapi/testkit/png";
import { imageBytes } from "@skapi/testkit/strict/api";
import { startStrictModel } from "@skapi/testkit/strict/server";
import { startStubModel } from "@skapi/testkit/stub-model";
import { promptOf } from "@skapi/testkit/instructions";
import { expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";

test("a skill runs on its own model, which usage names and doctor checks", async () => {
  await using net = new Net();
  await using common = await startStubModel(() => "From the common one.");
  await using own = await startStrictModel("google", ({ blocks, tools }) => {
    const last = blocks.at(-1);
    if (last.kind === "image") return { text: `Height ${imageBytes(last).readUInt32BE(20)}.` };
    if (last.kind === "result") return { text: last.text };
    return JSON.stringify(tools).includes("read_note")
      ? { calls: [{ name: "read_note", input: { name: "door" } }] }
      : { calls: [{ name: "Read", input: { file_path: "tall.png" } }] };
  });
  const { key, ...model } = own.settings;
  const config = { skills: { looker: { model: { ...model, key_env: "LOOKER_KEY" } } } };
  const env = { ...common.env, LOOKER_KEY: key };
  const [owner, caller] = await Promise.all([
    net.agent("owner", { config, env }),
    net.agent("caller"),
  ]);
  await owner.serve([
    net.skill("looker", { body: "Look." }),
    net.skill("plain", { body: "Help." }),
  ]);
  await connect(caller, owner);

  const file = net.file("tall.png", greyPng(40, 9000));
  const looked = await caller.cli([
    "call",
    "owner",
    "looker",
    "request=Look",
    "--file",
    file,
    "--yes",
    "--json",
  ]);
  expect(looked.json.output, looked.stdout).toEqual({ result: "Height 2000." });
  const helped = await caller.cli(["call", "owner", "plain", "request=Hi", "--json"]);
  expect(helped.json.output).toEqual({ result: "From the common one." });
  expect(common.requests.map(({ system }) => system)).toEqual([promptOf("Help.")]);
  expect(JSON.stringify(common.requests[0].headers)).not.toContain(key);

  const usage = (await owner.cli(["usage", "--json"])).stdout;
  expect(usage).toContain(model.name);

  const { checks } = (await owner.cli(["doctor", "--json"], { env })).json;
  expect(checks.filter(({ name }) => name.startsWith("model"))).toEqual([
    { name: "model", state: "warning", detail: expect.stringContaining("did not call the tool") },
    { name: "model of looker", state: "ok", detail: expect.stringContaining("reads its result") },
  ]);
});

test("a skill keeps its own model through a rename, so its prompt goes to no other", async () => {
  await using net = new Net();
  await using common = await startStubModel(() => "From the common one.");
  await using own = await startStubModel(() => "From its own.");
  const config = { skills: { secret: { model: { name: "local", url: own.url } } } };
  const [owner, caller] = await Promise.all([
    net.agent("owner", { config, env: common.env }),
    net.agent("caller"),
  ]);
  const folder = net.skill("secret", { body: "Think." });
  await owner.serve([folder]);
  await connect(caller, owner);

  const file = join(folder, "SKILL.md");
  writeFileSync(file, readFileSync(file, "utf8").replace("name: secret", "name: renamed"));
  const names = async () => (await owner.control("skills/list", {})).skills.map(({ name }) => name);
  await expect.poll(names).toContain("renamed");
  await owner.cli(["skill", "approve", "renamed", "--yes"]);

  const call = { peer: "owner", skill: "renamed", input: { request: "Go." } };
  expect((await caller.control("call", call)).output).toEqual({ result: "From its own." });
  expect(common.requests).toEqual([]);
  const { usage } = await owner.control("usage", {});
  expect(usage).toMatchObject([{ model: "local", calls: 1, succeeded: 1 }]);
});
