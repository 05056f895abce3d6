// For tests and benchmarks only: a job of 60 steps, in which all goes wrong that a provider can do.
import { dirname } from "node:path";
import { Config, type ModelConfig } from "@skapi/host/home/config-schema";
import { loadOne } from "@skapi/skill/load-lab";
import { greyPng } from "@skapi/testkit/png";
import { imageBytes, type ReadPrompt } from "@skapi/testkit/strict/api";
import {
  startStrictModel,
  type StrictExchange,
  type StrictProvider,
  type StrictReply,
} from "@skapi/testkit/strict/server";
import { TestFolder } from "@skapi/testkit/test-folder";
import { observe, type Observed } from "../run-lab.ts";

export const JOB_STEPS = 60;
export const NOTES_MARK = "private-notes";
const CONTEXT_TOKENS = 32_000;
const BAD_IMAGE = greyPng(13, 13);
const IMAGES_AT: Record<number, string[]> = {
  5: ["tall.png"],
  15: ["small.png", "bad.png"],
  30: ["small.png"],
  55: ["small.png"],
};

export interface LongJob {
  result: Observed;
  exchanges: StrictExchange[];
  /** Of the input tokens of every request that the provider took. */
  cacheableShare: number;
}

/** It remembers nothing: what it knows at each step is what its prompt holds. */
function forgetfulModel(): (prompt: ReadPrompt) => StrictReply {
  const mishaps = new Set([10, 20]);
  return ({ blocks, toolChoice }) => {
    if (blocks.some((block) => block.kind === "image" && imageBytes(block).equals(BAD_IMAGE)))
      return { status: 400, error: "Could not process image" };
    const texts = blocks.filter(({ kind }) => kind === "text" || kind === "result");
    const facts = new Set(texts.flatMap(({ text }) => text.match(/fact-\d+/g) ?? []));
    const known = [...facts].join(" ");
    if (texts.at(-1)?.text.includes("Write notes")) return { text: `${NOTES_MARK}: ${known}` };
    if (toolChoice === "none") return { text: known };

    const at = facts.size + 1;
    const isMishap = mishaps.delete(at);
    if (isMishap && at === 10)
      return { status: 429, error: "Slow down", headers: { "retry-after": "1" } };
    const reads = [`parts/${at}.txt`, ...(IMAGES_AT[at] ?? [])];
    const calls = [
      ...reads.map((path) => ({ name: "Read", input: { file_path: path } })),
      { name: "Write", input: { file_path: `done/${at}.txt`, content: "Read." } },
    ];
    return { text: at % 2 === 0 ? "On to the next." : "", calls, breaks: isMishap };
  };
}

export async function runLongJob(
  provider: StrictProvider,
  settings: Partial<ModelConfig> = {},
): Promise<LongJob> {
  await using model = await startStrictModel(provider, forgetfulModel(), CONTEXT_TOKENS);
  const temp = new TestFolder();
  try {
    const filler = "Some words that fill a line of the file.\n".repeat(50);
    for (let at = 1; at <= JOB_STEPS; at++)
      temp.file(`work/parts/${at}.txt`, `fact-${at}\n${filler}`);
    temp.file("work/tall.png", greyPng(40, 9000));
    temp.file("work/bad.png", BAD_IMAGE);
    const dir = dirname(temp.file("work/small.png", greyPng(20, 20)));
    const body = "Go through every part in order, and keep track of what each one says. ".repeat(
      60,
    );
    const skill = await loadOne(temp.skill("collector", { body }));
    const config = Config.parse({
      model: { ...model.settings, ...settings },
      limits: { steps: JOB_STEPS },
    });
    const result = await observe(
      skill,
      { request: "Collect them." },
      { config, workspace: { dir } },
    );
    const total = (key: "input" | "cached"): number =>
      model.exchanges.reduce((sum, { usage }) => sum + (usage?.[key] ?? 0), 0);
    return { result, exchanges: model.exchanges, cacheableShare: total("cached") / total("input") };
  } finally {
    await temp.close();
  }
}
