// What the sandbox adds to a warm call, and how loading grows with the number of skills:
//   node packages/e2e/bench/sandbox.ts
import { join } from "node:path";
import { Config } from "@skapi/host/home/config-schema";
import type { JsonObject } from "@skapi/protocol/json";
import { MIB } from "@skapi/protocol/units";
import { loadSkills } from "@skapi/skill/load";
import type { Skill } from "@skapi/skill/skill";
import { loadOne } from "@skapi/skill/load-lab";
import { observe } from "@skapi/runner/run-lab";
import { Net } from "../src/net.ts";

const ALLOWED_MS = 15;
const ECHO = "export default (input) => input";
const READER = `export default async (_, ctx) => ({ text: await ctx.readFile("SKILL.md") })`;
const config = Config.parse({});
await using net = new Net();

async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function median(samples: number[]): number {
  return Number(samples.toSorted((a, b) => a - b)[Math.floor(samples.length / 2)]!.toFixed(2));
}

async function call(skill: Skill, input: JsonObject): Promise<void> {
  const result = await observe(skill, input, { config });
  if (result.status !== "done") throw new Error(`The call ended ${result.status}.`);
}

/** The same handler in and out of the sandbox, in turns, so that both meet the same load. */
async function compare(name: string, handler: string, input: JsonObject, runs: number, atOnce = 1) {
  const path = net.skill("bench", { handler });
  const skills = [await loadOne(path), await loadOne(path, { unsandboxed: true })];
  const samples = skills.map((): number[] => []);
  for (let run = 0; run <= runs; run++) {
    for (const [at, skill] of skills.entries()) {
      const ms = await time(() =>
        Promise.all(Array.from({ length: atOnce }, () => call(skill, input))),
      );
      if (run > 0) samples[at]!.push(ms / atOnce);
    }
  }
  const [sandboxed, lifted] = samples.map(median) as [number, number];
  return {
    call: name,
    "sandboxed ms": sandboxed,
    "in-process ms": lifted,
    "added ms": Number((sandboxed - lifted).toFixed(2)),
  };
}

async function loading(kind: string, count: number, handler?: string) {
  const group = `${kind}-${count}`;
  for (let at = 0; at < count; at++) {
    net.skill(`${group}/${at}`, { body: "Answer well. ".repeat(400), ...(handler && { handler }) });
  }
  const ms = await time(async () => {
    const { skills } = await loadSkills(join(net.dir, "skills", group), { config });
    if (skills.length !== count) throw new Error(`Only ${skills.length} of ${group} loaded.`);
  });
  return {
    skills: `${count} ${kind}`,
    "load ms": Math.round(ms),
    "ms each": Number((ms / count).toFixed(2)),
  };
}

const warm = await compare("echo", ECHO, { request: "Hello." }, 501);
console.table([
  warm,
  await compare("one file read", READER, {}, 501),
  await compare("echo, 128 at once", ECHO, { request: "Hello." }, 11, 128),
  await compare("echo of 15 MiB", ECHO, { request: "x".repeat(15 * MIB) }, 3),
]);
console.table([
  await loading("prompt", 100),
  await loading("prompt", 1000),
  await loading("handler", 100, ECHO),
]);
if (warm["added ms"] > ALLOWED_MS) {
  console.error(`The sandbox adds more than ${ALLOWED_MS} ms to a warm call.`);
  process.exitCode = 1;
}
