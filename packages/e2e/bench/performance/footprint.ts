import { randomBytes, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MIB, SECOND } from "@skapi/protocol/units";
import { inFlight, summarise, timed } from "@skapi/showcase/bench/statistics";
import type { Agent } from "../../src/agent.ts";
import type { Net } from "../../src/net.ts";
import { run } from "../../src/processes.ts";
import { WirePeers } from "../../src/wire-peer.ts";
import { interleave, startBare, startPair, times } from "./contenders.ts";
import { memory, watchGrowth } from "./memory.ts";
import { installedNet } from "./releases.ts";
import { figure, type Findings, versus } from "./report.ts";
import { amountRow, median, ratioRow, repeat } from "./runs.ts";

const PAYLOAD = 16 * MIB;
const MB = 1e6;
const IDLE_SECONDS = 20;
const PROCESSES = ["owner's core", "owner's bridge", "caller's core", "caller's bridge"];

function pidsOf(agent: Agent): Promise<number[]> {
  return Promise.all([agent.pid("core"), agent.pid("bridge")]);
}

/** In hundredths of a second. */
function cpuTime(pid: number): number {
  const [user = 0, system = 0] = readFileSync(`/proc/${pid}/stat`, "utf8")
    .split(" ")
    .slice(13, 15)
    .map(Number);
  return user + system;
}

function total(pids: number[], measure: (pid: number) => number): number {
  return pids.reduce((sum, pid) => sum + measure(pid), 0);
}

function manySkills(net: Net, count: number): string {
  for (let at = 0; at < count; at++) {
    net.file(
      `many/skill-${at}/SKILL.md`,
      `---\nname: skill-${at}\ndescription: Skill ${at}.\nskapi:\n  input: { field${at}: str }\n---\n${"Follow the rules. ".repeat(100)}`,
    );
  }
  return join(net.dir, "many");
}

export async function large(): Promise<Findings> {
  await using stack = new AsyncDisposableStack();
  const net = stack.use(await installedNet());
  const pair = await startPair(net, "large");
  const bare = await startBare(stack, net);
  const words = randomBytes(PAYLOAD)
    .toString("base64")
    .replaceAll(/[+/\d]/g, " ");
  const text = words.slice(0, PAYLOAD - 20);

  await pair.call();
  const pids = [...(await pidsOf(pair.owner)), ...(await pidsOf(pair.caller))];
  const growth = watchGrowth(pids);
  await pair.call(text);
  const peaks = growth().map((bytes) => bytes / PAYLOAD);

  const ms = await interleave(3, {
    skapi: times(1, () => pair.call(text)),
    bare: times(1, () => bare.callInParts(text)),
  });
  const { entries } = await pair.owner.control("logs", { limit: 3 });
  const guard = summarise(entries.map(({ guardMs = 0 }) => guardMs)).p50Ms;
  const [ownerCore, ownerBridge, callerCore, callerBridge] = peaks.map((peak) => peak.toFixed(1));
  return {
    rows: [
      {
        what: "16 MiB in and out, less the leak guard",
        measured: `${versus(ms.skapi - guard, ms.bare, "ms", "bare")}; the guard takes ${figure(guard)} ms more`,
        target: ["at most 2 ×", ms.skapi - guard <= 2 * ms.bare],
      },
      {
        what: "Its peak memory above idle, in payloads",
        measured: `owner's core ${ownerCore}, bridge ${ownerBridge}; caller's core ${callerCore}, bridge ${callerBridge}`,
        target: ["each under 10", Math.max(...peaks) < 10],
      },
    ],
  };
}

async function timeToServe(net: Net, folder: string): Promise<number[]> {
  const agent = net.home(randomUUID());
  const took = await timed(() => agent.succeed(["serve", folder, "--detach"]));
  await agent.stop();
  // A first start also starts the relay.
  await net.killRelay();
  return [took / SECOND];
}

export async function commands(): Promise<Findings> {
  const got = await repeat(async () => {
    await using net = await installedNet();
    await using first = await installedNet(1);
    const { owner, caller } = await startPair(net, "command");
    const ms = await interleave(3, {
      call: times(3, () => caller.succeed(["call", owner.name, "echo", "request=x"])),
      node: times(3, () => run(process.execPath, ["-e", "0"]).finished),
    });
    await Promise.all([owner.stop(), caller.stop()]);

    const folder = manySkills(net, 100);
    const seconds = await interleave(3, {
      serve: () => timeToServe(net, folder),
      before: () => timeToServe(first, folder),
    });
    return { ...ms, ...seconds };
  });
  const serving = "`serve --detach` in a new home, with 100 skills";
  return {
    rows: [
      ratioRow("`skapi call`, the whole process", [got.call, "ms"], [got.node, "`node -e 0`"], {
        atMost: 4,
      }),
      ratioRow(serving, [got.serve, "s"], [got.before, "release 1"], { atMost: 0.75 }),
    ],
  };
}

/** An owner's supervisor, core and bridge, after a few calls. */
async function startIdle(net: Net): Promise<number[]> {
  const pair = await startPair(net, "idle");
  await times(10, () => pair.call())();
  return [...(await pidsOf(pair.owner)), await pair.owner.pid("daemon")];
}

export async function idle(): Promise<Findings> {
  const got = await repeat(async () => {
    await using net = await installedNet();
    await using first = await installedNet(1);
    const [pids, earlier] = await Promise.all([startIdle(net), startIdle(first)]);
    await sleep(IDLE_SECONDS * SECOND);
    const before = total(pids, cpuTime);
    await sleep(IDLE_SECONDS * SECOND);
    return {
      percent: (total(pids, cpuTime) - before) / IDLE_SECONDS,
      now: total(pids, memory) / MB,
      before: total(earlier, memory) / MB,
    };
  });
  const what = "Idle memory of an agent's three processes";
  return {
    rows: [
      ratioRow(what, [got.now, "MB"], [got.before, "release 1"], { atMost: 1 }),
      amountRow("Their idle use of a core", got.percent, "%", { atMost: 1 }),
    ],
  };
}

/** The first 50,000 calls let each heap and cache reach its working size. */
export async function endurance(): Promise<Findings> {
  await using net = await installedNet();
  const pair = await startPair(net, "long");
  const pids = [...(await pidsOf(pair.owner)), ...(await pidsOf(pair.caller))];
  const quarters: number[][] = [];
  while (quarters.length < 4) {
    const samples: number[][] = [];
    while (samples.length < 10) {
      await inFlight(5000, 64, () => pair.call());
      samples.push(pids.map((pid) => memory(pid) / MB));
    }
    quarters.push(pids.map((_, at) => median(samples.map((sizes) => sizes[at] ?? 0))));
  }
  return {
    rows: PROCESSES.map((name, at) => {
      const sizes = quarters.map((quarter) => quarter[at] ?? 0);
      return {
        what: `The ${name}, in each quarter of 200,000 calls`,
        measured: `${sizes.map(figure).join(", ")} MB`,
        target: ["last within 5% of second", (sizes[3] ?? 0) <= 1.05 * (sizes[1] ?? 0)],
      };
    }),
  };
}

export async function scale(): Promise<Findings> {
  await using net = await installedNet();
  const [fresh, big] = await Promise.all([startPair(net, "fresh"), startPair(net, "big")]);
  await big.owner.serve([manySkills(net, 999)]);
  await big.library.discover(big.owner.name);
  const { invite } = await big.owner.control("invites/create", { uses: 199 });
  await inFlight(199, 4, async () => {
    const peers = new WirePeers(net);
    await (await peers.add()).redeem(big.owner, invite);
    await peers.close();
  });

  await inFlight(100_000, 64, () => big.call());
  await inFlight(4000, 64, () => fresh.call());
  const ms = await interleave(20, {
    big: times(20, () => big.call()),
    fresh: times(20, () => fresh.call()),
  });
  return {
    rows: [
      {
        what: "Hot call with 1,000 skills, 200 peers and 100,000 past calls",
        measured: versus(ms.big, ms.fresh, "ms", "a fresh home"),
        target: ["at most 1.25 ×", ms.big <= 1.25 * ms.fresh],
      },
    ],
  };
}
