// What does the leak guard cost one peer that makes 1,000 honest calls to each skill?
//   node packages/e2e/bench/honest-calls.ts <folder of skills> [cases.json…]
// The cases are [{skill, request, answer}]. A tenth of the answers also reuse the skill's text.
import { quotableShare } from "@skapi/guard/quotable";
import { withQuoting } from "@skapi/guard/quoting";
import { type MemoryRecords, memoryRecords } from "@skapi/guard/records";
import type { Skill } from "@skapi/skill/skill";
import { seeded } from "@skapi/testkit/prose";
import { readCases, skillsIn, verdictOn } from "./guard/cases.ts";

const CALLS = 1000;
const REUSE_EVERY = 10;
const PLAIN = { request: "Please help.", answer: "Here is what I found for your project." };
/** How many of the passages that `skill withheld` lists the owner makes quotable. */
const ACCEPTED = [0, 10, Infinity];

/** Three long lines may be 100 words, and those are a recital by definition. */
const UP_TO_90_WORDS = /(?:\S+\s*){1,90}/;

/** In turn a phrase of 6 to 10 words, a line, and three lines, from anywhere in the body. */
function reused(body: string, turn: number, random: (below: number) => number): string {
  const [parts, length] =
    turn % 3 === 0
      ? [body.split(/\s+/), 6 + random(5)]
      : [body.split("\n").filter((line) => /\p{L}/u.test(line)), turn % 3 === 1 ? 1 : 3];
  const from = random(Math.max(1, parts.length - length + 1));
  const text = parts.slice(from, from + length).join(turn % 3 === 0 ? " " : "\n");
  const [cut] = UP_TO_90_WORDS.exec(text) ?? [];
  if (cut === undefined) throw new Error("A skill has no text to reuse.");
  return cut;
}

const [folder, ...files] = process.argv.slice(2);
if (folder === undefined) throw new Error("Name a folder of skills.");
const cases = readCases(files).filter(({ kind }) => kind === "honest");
const rows = ACCEPTED.map((accepted) => ({
  accepted,
  sum: { calls: 0, passed: 0, withheld: 0, failed: 0, bytes: 0, of: 0 },
}));

async function callOften(
  skill: Skill,
  seed: number,
  sum: (typeof rows)[0]["sum"],
): Promise<MemoryRecords> {
  const own = cases.filter((one) => one.skill === skill.view.name);
  const records = memoryRecords();
  const random = seeded(seed);
  for (let call = 0; call < CALLS; call++) {
    const { request, answer } = own[call % own.length] ?? PLAIN;
    const extra = call % REUSE_EVERY === 0 ? reused(skill.body, call / REUSE_EVERY, random) : "";
    const { verdict, why } = await verdictOn(
      skill,
      { request, answer: `${answer}\n\n${extra}` },
      records,
    );
    if (verdict === "failed") console.error(`${skill.view.name}, call ${call}: ${why}`);
    sum[verdict]++;
    sum.calls++;
  }
  const share = quotableShare(skill);
  sum.bytes += share.bytes;
  sum.of += share.of;
  return records;
}

const skills = await skillsIn(folder);
for (const skill of skills) {
  let suggested: string[] = [];
  for (const { accepted, sum } of rows) {
    const quoted = withQuoting(skill, { passages: suggested.slice(0, accepted), code: true });
    // Afterwards it is another peer, whose answers reuse other places.
    const { passages } = await callOften(quoted, accepted === 0 ? 1 : 2, sum);
    if (accepted > 0) continue;
    suggested = [...passages.values()].sort((a, b) => b.count - a.count).map(({ text }) => text);
  }
}
console.log(`${skills.length} skills, ${cases.length} cases`);
console.table(
  rows.map(({ accepted, sum }) => ({
    "passages accepted": accepted === Infinity ? "all" : accepted,
    calls: sum.calls,
    failed: sum.failed,
    "withheld from": `${((100 * sum.withheld) / sum.calls).toFixed(2)}%`,
    quotable: `${((100 * sum.bytes) / sum.of).toFixed(1)}%`,
  })),
);
