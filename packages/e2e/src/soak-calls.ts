// The soak's plain calls. The skill notes each run in a journal, so that a second one shows.

import { readFileSync, writeFileSync } from "node:fs";
import { errorInfo } from "@skapi/protocol/errors";
import type { Result } from "@skapi/protocol/result";
import { MINUTE, SECOND } from "@skapi/protocol/units";
import type { Agent } from "./agent.ts";
import type { SoakNetwork } from "./soak-networks.ts";
import { waitFor } from "./wait.ts";

export const PATIENCE_MS = 20 * MINUTE;
const SHORT_DEADLINE_MS = 5 * SECOND;
/** The request of the one call that ends only once the links are cut. */
const UNLEARNT = "-1";

/** Notes each run before anything else, and takes long enough for a kill to land within it. */
export function workSource(journal: string): string {
  return `import { appendFileSync, existsSync } from "node:fs";
export default async ({ request }) => {
  appendFileSync(${JSON.stringify(journal)}, request + "\\n");
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  await sleep(request % 50 === 0 ? 700 : request % 40);
  while (request === "${UNLEARNT}" && !existsSync(${JSON.stringify(`${journal}.cut`)})) await sleep(20);
  return { result: request };
};`;
}

/** Asks again for as long as the caller's own core is down. A failure gives its code. */
export function throughRestarts<Value>(ask: () => Promise<Value>): Promise<Result<Value>> {
  return waitFor(async (): Promise<Result<Value> | false> => {
    try {
      return { ok: true, value: await ask() };
    } catch (error) {
      const { code } = errorInfo(error);
      return code !== "DAEMON_DOWN" && { ok: false, error: code };
    }
  }, PATIENCE_MS);
}

/** The job of a result is added to `results`. */
export async function outcomeOf(
  caller: Agent,
  number: number,
  results: Set<string>,
): Promise<string> {
  const request = String(number);
  const call = { peer: "owner", skill: "work", input: { request }, idempotencyKey: request };
  const ended = await throughRestarts(() =>
    caller.control("call", { ...call, timeoutMs: PATIENCE_MS }),
  );
  if (!ended.ok) return ended.error;
  results.add(ended.value.job);
  return ended.value.output["result"] === request ? "OK" : "WRONG_ANSWER";
}

/** Makes a call that runs, and cuts every link from then until past its deadline. Gives its job. */
export async function loseOutcome(
  caller: Agent,
  networks: SoakNetwork[],
  journal: string,
): Promise<string> {
  const request = UNLEARNT;
  const call = { peer: "owner", skill: "work", input: { request }, timeoutMs: SHORT_DEADLINE_MS };
  const { job } = await caller.control("jobs/start", call);
  await waitFor(() => readFileSync(journal, "utf8").includes(request));
  for (const { proxy } of networks) proxy.refuse();
  writeFileSync(`${journal}.cut`, "");
  await caller.control("jobs/wait", { job }).catch(() => {});
  for (const { proxy } of networks) await proxy.heal();
  return job;
}
