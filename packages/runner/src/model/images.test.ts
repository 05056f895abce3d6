import { dirname } from "node:path";
import { Config } from "@skapi/host/home/config-schema";
import { loadOne } from "@skapi/skill/load-lab";
import { greyPng } from "@skapi/testkit/png";
import { imageBytes } from "@skapi/testkit/strict/api";
import { startStrictModel } from "@skapi/testkit/strict/server";
import { TestFolder } from "@skapi/testkit/test-folder";
import { afterAll, expect, test } from "vitest";
import { observe } from "../run-lab.ts";

const temp = new TestFolder();
const skill = await loadOne(temp.skill("plain", { body: "Help." }));
for (const width of [1, 2, 3, 4, 5, 6, 7]) temp.file(`work/${width}.png`, greyPng(width, 20));
const workspace = { dir: dirname(temp.file("work/9.png", greyPng(40, 9000))) };
afterAll(() => temp.close());

function widthsIn({ blocks }) {
  return blocks
    .filter(({ kind }) => kind === "image")
    .map((one) => imageBytes(one).readUInt32BE(16));
}

/** Each image is named for the width that it is shown with. Gives the last prompt. */
async function look(provider, steps, refusalOf = () => undefined) {
  await using model = await startStrictModel(provider, (prompt) => {
    const refusal = refusalOf(widthsIn(prompt));
    if (refusal) return refusal;
    if (prompt.blocks.at(-1).text.includes("Write notes")) return { text: "Notes." };
    const calls = steps
      .shift()
      ?.map((width) => ({ name: "Read", input: { file_path: `${width}.png` } }));
    return calls ? { calls } : { text: "Done." };
  });
  const result = await observe(
    skill,
    {},
    { config: Config.parse({ model: model.settings }), workspace },
  );
  expect(result.output, result.reason).toEqual({ result: "Done." });
  return model.exchanges.at(-1).prompt;
}

const refusing =
  (...bad) =>
  (widths) =>
    widths.some((width) => bad.includes(width)) && { status: 400, error: "Invalid content." };
const lostIn = ({ blocks }) => blocks.filter(({ text }) => text.includes("refused it")).length;

test.for(["anthropic", "openai-compatible"])(
  "%s is shown a tall image scaled, and the next",
  async (provider) => {
    expect(widthsIn(await look(provider, [[9], [1]]))).toEqual([9, 1]);
  },
);

test("an image that the server refuses is the only one lost", async () => {
  const prompt = await look("anthropic", [[1], [2, 3, 4], [3], [5]], refusing(3));
  expect([widthsIn(prompt), lostIn(prompt)]).toEqual([[1, 2, 4, 5], 2]);
});

test("two refused images lose only those of their own step", async () => {
  const prompt = await look("anthropic", [[1], [2, 3, 4], [5]], refusing(2, 3));
  expect([widthsIn(prompt), lostIn(prompt)]).toEqual([[1, 5], 3]);
});

test("a local model that takes no images goes on without them", async () => {
  const refusal = { status: 500, error: "image input is not supported" };
  const prompt = await look(
    "openai-compatible",
    [[1], [2, 3]],
    ({ length }) => length > 0 && refusal,
  );
  expect([widthsIn(prompt), lostIn(prompt)]).toEqual([[], 3]);
});

test("a server that takes few images at once is still shown the newest", async () => {
  expect(widthsIn(await look("groq", [[1, 2], [3, 4], [5], [6, 7]]))).toEqual([6, 7]);
});
