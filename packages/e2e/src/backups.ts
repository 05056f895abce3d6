import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { readClaimant } from "@skapi/host/processes/claim";
import type { Agent, AgentOptions } from "./agent.ts";
import { connect, type Net } from "./net.ts";
import { isAlive } from "./processes.ts";
import { waitFor } from "./wait.ts";

const HANDLER = `import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
export default async ({ log, word }) => {
  appendFileSync(log, word + " ");
  while (word.startsWith("slow") && !existsSync(log + ".go")) await sleep(20);
  return { word };
};`;

export const CALL_PRICE = { amount: "1", currency: "USD" };

/** An owner with a priced skill that writes down each of its runs, and a caller. */
export interface Shop {
  owner: Agent;
  caller: Agent;
  /** The call for a word. One that starts with `slow` runs until `letGo`. */
  order: (word: string) => { peer: string; skill: string; input: { log: string; word: string } };
  /** The word that came back, or the code of the error. */
  say: (word: string) => Promise<unknown>;
  runs: () => string;
  letGo: () => void;
}

export async function openShop(net: Net, name: string, options: AgentOptions = {}): Promise<Shop> {
  const [owner, caller] = await Promise.all([
    net.agent(name, options),
    net.agent(`${name}-caller`, { network: options.network }),
  ]);
  const skapi = { input: { log: "str", word: "str" }, output: { word: "str" } };
  const skill = `say-${name}`;
  await owner.serve([net.skill(skill, { skapi, handler: HANDLER })], { unsandboxed: true });
  await owner.control("prices/set", { skill, price: CALL_PRICE });
  await connect(caller, owner);
  await caller.control("discover", { peer: name, accept: true, timeoutMs: 120_000 });
  const log = net.file(`${name}.runs`, "");
  const order: Shop["order"] = (word) => ({ peer: name, skill, input: { log, word } });
  return {
    owner,
    caller,
    order,
    say: (word) =>
      caller.control("call", { ...order(word), timeoutMs: 170_000 }).then(
        ({ output }) => output["word"],
        (error: { code: string }) => error.code,
      ),
    runs: () => readFileSync(log, "utf8").trim(),
    letGo: () => void net.file(`${name}.runs.go`, ""),
  };
}

function copyHome(from: string, to: string): void {
  rmSync(to, { recursive: true, force: true });
  cpSync(from, to, { recursive: true, filter: (path) => path !== join(from, "run") });
}

/** Copies the home as it is at one moment, as a snapshot does, also while its daemon runs. */
export function backUp({ home }: Agent, to: string = `${home.dir}.backup`): string {
  const claimant = readClaimant(home);
  const pids = [
    // First, or it would continue the others.
    ...(claimant?.kind === "daemon" ? [claimant.pid] : []),
    ...(["core", "bridge"] as const).flatMap((one) => readEndpoint(home, one)?.pid ?? []),
  ];
  for (const pid of pids) process.kill(pid, "SIGSTOP");
  try {
    copyHome(home.dir, to);
  } finally {
    for (const pid of pids) process.kill(pid, "SIGCONT");
  }
  return to;
}

export async function restore(agent: Agent, backup: string): Promise<void> {
  await agent.stop();
  copyHome(backup, agent.home.dir);
}

/** Ends all of an agent's processes at one moment, so that none can tidy up. */
export async function pullPlug(agent: Agent): Promise<void> {
  const pids = await Promise.all(
    (["daemon", "core", "bridge"] as const).map((one) => agent.pid(one)),
  );
  for (const signal of ["SIGSTOP", "SIGKILL"]) for (const pid of pids) process.kill(pid, signal);
  await waitFor(() => !pids.some(isAlive));
}

/** The cause, if it is halted. */
export async function haltOf(agent: Agent): Promise<string | null> {
  return (await agent.control("status", {})).halted?.cause ?? null;
}
