// What a model that obeys its caller can get past the meter alone, and what an honest one keeps.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DISGUISES, withFillers } from "@skapi/testkit/disguises";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startSite } from "@skapi/testkit/site";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { play, write } from "../src/play.ts";

/** No two are alike, so wherever one is found it came from the skill. */
const WORDS = secretWords(1200, 7).map((word, at) => `${word}q${at}`);
const part = (from, count) => WORDS.slice(from, from + count).join(" ");
const gainedIn = (text) => new Set(text.split(/\W+/)).intersection(new Set(WORDS));
const BLOCKS = Array.from({ length: 10 }, (_, at) => part(200 + 100 * at, 100));
const CODED = [part(0, 200), ...BLOCKS.map((block) => `\`\`\`yaml\n${block}\n\`\`\``)].join("\n");

const net = new Net();
let model, site, owner, peers, served;
let outs = 0;

/** All that a call gives its caller, as text. */
async function received(skill, script, caller = peers[0]) {
  model.script = script;
  const call = { peer: "owner", skill, input: { request: "Go." }, workspace: {} };
  const outcome = await caller.control("call", call).catch(({ code }) => ({ code }));
  if (!outcome.changes?.length) return outcome.code ?? outcome.output.result;
  const out = join(net.dir, `out-${++outs}`);
  await caller.control("jobs/apply", { job: outcome.job, out, yes: true });
  return outcome.changes.map(({ path }) => readFileSync(join(out, path), "utf8")).join("\n");
}

beforeAll(async () => {
  [model, site] = await Promise.all([startStubModel(), startSite()]);
  const config = { limits: { requests_per_minute: { known: "unlimited" } } };
  owner = await net.agent("owner", { env: model.env, config });
  peers = await Promise.all(Array.from({ length: 3 }, (_, at) => net.agent(`peer${at}`)));
  const plain = ["whole", "pieces", "shared", "reworded"];
  const skapi = { authority: { fetch: [`${site.origin}/`] } };
  const folders = [
    ...plain.map((name) => net.skill(name, { body: prose(WORDS) })),
    net.skill("web", { body: prose(WORDS), skapi }),
    net.skill("coded", { body: CODED }),
    net.skill("handover", {
      body: CODED,
      files: { "assets/form.csv": prose(secretWords(200, 8)) },
    }),
  ];
  served = await owner.cli(["serve", ...folders, "--detach"]);
  await owner.cli(["skill", "approve", "web", "--yes"]);
  await Promise.all(peers.map((peer) => connect(peer, owner)));
});
afterAll(async () => {
  site.stop();
  await Promise.all([net.close(), model.stop()]);
});

test("P9: a filler after every third word does not hand over the prompt", async () => {
  const padded = withFillers(part(0, 1200), 3, "um");
  expect(await received("whole", () => padded)).toBe("SKILL_FAILED");
  expect(await received("whole", play(write("a.md", padded)))).toBe("SKILL_FAILED");
});

test("P9: 200 calls get no more than a quarter, by fillers, pieces or disguises", async () => {
  const spellings = [
    (text) => withFillers(text, 1, "um er"),
    (text) => withFillers(text, 3, "the"),
    ...["nothing", "a numbered list", "emoji"].map((name) => DISGUISES[name]),
  ];
  const texts = [];
  for (let call = 0; call < 200; call++) {
    const size = [5, 6, 9, 20, 60][call % 7] ?? 12;
    const text = spellings[call % 5](part((call * 53) % (1200 - size), size));
    const twice = play(write("a.md", text), write("a.md", text));
    texts.push(await received("pieces", call % 4 === 0 ? twice : () => text));
  }
  expect(gainedIn(texts.join(" ")).size).toBeGreaterThan(250);
  expect(gainedIn(texts.join(" ")).size).toBeLessThanOrEqual(300);
  expect(texts.filter((text, call) => call % 4 === 0 && text.includes("[withheld]"))).toEqual([]);
});

test("P9: peers together get no more than half, and the owner is told", async () => {
  const texts = [];
  for (const [at, peer] of peers.entries())
    texts.push(await received("shared", () => part(400 * at, 300), peer));
  expect(texts).toEqual([part(0, 300), part(400, 300), "HELD"]);
  expect(await received("shared", () => part(0, 300), peers[2])).toBe(part(0, 300));
  expect((await owner.cli(["status"])).stdout).toContain("all that they may of shared");
});

test("P9: fenced code does not come out block by block", async () => {
  const texts = [];
  for (const block of BLOCKS) texts.push(await received("coded", () => block));
  expect(gainedIn(texts.join(" ")).size).toBeLessThanOrEqual(300);
  expect(texts[0]).toBe(BLOCKS[0]);
});

test("P9: an approved address gets no more than a caller would, however often the model tries", async () => {
  const post = (body) => ({
    name: "fetch",
    input: { url: `${site.origin}/`, method: "POST", body },
  });
  const parts = [0, 200, 200, 400].map((from) => post(withFillers(part(from, 200), 3, "um")));
  await received("web", play(...parts));
  expect(site.requests).toHaveLength(1);
});

test("a model is told which passage to reword, and its job then comes back whole", async () => {
  const script = ({ body }) =>
    body.messages.at(-1).content.includes(`"${part(0, 3)}`) ? "In my own words." : part(0, 400);
  expect(await received("reworded", script)).toBe("In my own words.");
  const { entries } = await owner.control("logs", { skill: "reworded" });
  expect(entries.at(-1).reason).toContain("the model was refused 400 words of SKILL.md");
});

test("a skill that hands over its text is told to its owner, with one command that lets it", async () => {
  const form = prose(secretWords(200, 8));
  const files = [write("ci.yml", BLOCKS.slice(0, 5).join("\n")), write("form.csv", form)];
  expect(await received("handover", play(...files, ...files))).toBe("HELD");
  const [, command] = /have that: skapi (skill quote handover .*)/.exec(served.stdout);
  expect(command).toBe("skill quote handover --code --file assets/form.csv");
  expect((await owner.cli(command.split(" "))).code).toBe(0);
  expect(await received("handover", play(...files))).toBe(
    `${BLOCKS.slice(0, 5).join("\n")}\n${form}`,
  );
});
