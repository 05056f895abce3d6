// Usage: node packages/e2e/bench/review.ts [files in the repository]
// A review by two firms beside a review by one, each from an empty home through a public relay.

import { timed } from "@skapi/showcase/bench/statistics";
import { startStubModel } from "@skapi/testkit/stub-model";
import { median } from "es-toolkit";
import { PublicRelay } from "../src/public-relay.ts";
import { commitFiles } from "../src/sample-repo.ts";
import { repositoryOf } from "../src/trees.ts";
import { installedNet } from "./performance/releases.ts";

const FIRMS = ["acme", "globex"];
const FILES = Number(process.argv[2] ?? 100);
const WARM_ROUNDS = 2;
const ROUNDS = 10;
const TARGET = 1.3;
const FINDING = { path: "src/0.js", line: 1, severity: "high", title: "A bug", detail: "Mend it." };

function source(name: string): string {
  return Array.from({ length: 100 }, (_, line) => `call("${name}", ${line});\n`).join("");
}

await using model = await startStubModel(() => JSON.stringify({ findings: [FINDING] }));
await using net = await installedNet();
const relay = await PublicRelay.start(net);
const env: Record<string, string> = {};
for (const name of FIRMS) {
  const firm = await net.agent(name, { network: await relay.link(name), env: model.env });
  await firm.serve([net.skill("review", { body: `You review code for ${name}.` })]);
  const { json } = await firm.succeed(["invite", "--for", "ci", "--team", "--json"]);
  env[`SKAPI_INVITE_${name.toUpperCase()}`] = json.invite;
}
const paths = Array.from({ length: FILES }, (_, at) => `src/${at}.js`);
const dir = repositoryOf(net, "repo", Object.fromEntries(paths.map((one) => [one, source(one)])));

let runs = 0;
async function timeReview(firms: string[]): Promise<number> {
  commitFiles(dir, { [FINDING.path]: source(`change ${++runs}`) }, "Change");
  const runner = net.home(`runner-${runs}`, { env });
  const reviewers = firms.map((firm) => `${firm}/review`);
  const args = ["review", ...reviewers, "--dir", dir, "--base", "HEAD~", "--json"];
  return timed(async () => {
    const { code, json, stderr } = await runner.cli(args);
    if (code !== 4 || json.findings.length !== firms.length) throw new Error(stderr);
  });
}

const rounds: { one: number; two: number }[] = [];
// One, two, two, one: a load that rises or falls weighs on both alike.
while (rounds.length < WARM_ROUNDS + ROUNDS) {
  const first = await timeReview(FIRMS.slice(0, 1));
  const two = (await timeReview(FIRMS)) + (await timeReview(FIRMS));
  rounds.push({ one: (first + (await timeReview(FIRMS.slice(1)))) / 2, two: two / 2 });
}
const counted = rounds.slice(WARM_ROUNDS);
const middle = (side: "one" | "two"): string =>
  `${(median(counted.map((round) => round[side])) / 1000).toFixed(2)} s`;
const ratio = median(counted.map(({ one, two }) => two / one));
console.log(
  `Two firms ${middle("two")}, one firm ${middle("one")}: ${ratio.toFixed(2)} × (target: at most ${TARGET})`,
);
if (ratio > TARGET) process.exitCode = 1;
