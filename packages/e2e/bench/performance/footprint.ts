import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { shippedPath } from "@skapi/host/shipped";
import { MIB, SECOND } from "@skapi/protocol/units";
import { inFlight, summarise, timed } from "@skapi/showcase/bench/statistics";
import type { Agent } from "../../src/agent.ts";
import { Net } from "../../src/net.ts";
import { run } from "../../src/processes.ts";
import { WirePeers } from "../../src/wire-peer.ts";
import { interleave, startBare, startPair, times } from "./contenders.ts";
import { memory, watchGrowth } from "./memory.ts";
import { figure, type Findings, versus } from "./report.ts";

const PAYLOAD = 16 * MIB;
const MB = 1e6;
const IDLE_SECONDS = 30;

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

async function succeed(command: string, args: string[], env: NodeJS.ProcessEnv): Promise<void> {
  const { code, stderr } = await run(command, args, { env }).finished;
  if (code !== 0) throw new Error(stderr);
}

export async function large(): Promise<Findings> {
  await using stack = new AsyncDisposableStack();
  const net = stack.use(new Net());
  const [pair, bare] = await Promise.all([startPair(net, "large"), startBare(stack, net)]);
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

export async function commands(): Promise<Findings> {
  await using net = new Net();
  const { owner, caller } = await startPair(net, "command");
  const skapi = shippedPath("bin/skapi");
  const ms = await interleave(10, {
    call: times(3, () => succeed(skapi, ["call", owner.name, "echo", "request=x"], caller.env)),
    node: times(3, () => succeed(process.execPath, ["-e", "0"], caller.env)),
  });
  await Promise.all([owner.stop(), caller.stop()]);

  const folder = manySkills(net, 100);
  let homes = 0;
  const { serve } = await interleave(3, {
    async serve() {
      const agent = net.home(`server-${homes++}`);
      const took = await timed(() => succeed(skapi, ["serve", folder, "--detach"], agent.env));
      await agent.stop();
      return [took];
    },
  });
  return {
    rows: [
      {
        what: "`skapi call`, whole process",
        measured: versus(ms.call, ms.node, "ms", "`node -e 0`"),
        target: ["at most 4 ×", ms.call <= 4 * ms.node],
      },
      {
        what: "`serve --detach` until ready, new home, 100 skills",
        measured: `${figure(serve / SECOND)} s`,
        target: ["under 2 s", serve < 2 * SECOND],
      },
    ],
  };
}

export async function idle(): Promise<Findings> {
  await using net = new Net();
  const pair = await startPair(net, "idle");
  await times(10, () => pair.call())();
  const pids = await pidsOf(pair.owner);
  await sleep(IDLE_SECONDS * SECOND);
  const before = total(pids, cpuTime);
  await sleep(IDLE_SECONDS * SECOND);
  const percent = (total(pids, cpuTime) - before) / IDLE_SECONDS;
  const megabytes = total(pids, memory) / MB;
  return {
    rows: [
      {
        what: "Idle, core and bridge together",
        measured: `${percent.toFixed(2)}% of a core; ${figure(megabytes)} MB`,
        target: ["under 1%, 300 MB", percent < 1 && megabytes < 300],
      },
    ],
  };
}

export async function scale(): Promise<Findings> {
  await using net = new Net();
  const [fresh, big] = await Promise.all([startPair(net, "fresh"), startPair(net, "big")]);
  await big.owner.serve([manySkills(net, 999)]);
  await big.library.discover(big.owner.name);
  const { invite } = await big.owner.control("invites/create", { uses: 199 });
  await inFlight(199, 4, async () => {
    const peers = new WirePeers(net);
    await (await peers.add()).redeem(big.owner, invite);
    await peers.close();
  });

  const pids = await pidsOf(big.owner);
  const [core, bridge] = [[], []] as [number[], number[]];
  for (let fifth = 0; fifth < 5; fifth++) {
    await inFlight(20_000, 64, () => big.call());
    for (const [at, pid] of pids.entries()) [core, bridge][at]?.push(memory(pid) / MB);
  }
  await inFlight(4000, 64, () => fresh.call());
  const ms = await interleave(20, {
    big: times(20, () => big.call()),
    fresh: times(20, () => fresh.call()),
  });
  const flat = [core, bridge].every((sizes) => Math.max(...sizes) <= 1.1 * (sizes[0] ?? 0));
  return {
    rows: [
      {
        what: "Hot call with 1,000 skills, 200 peers and 100,000 past calls",
        measured: versus(ms.big, ms.fresh, "ms", "a fresh home"),
        target: ["at most 1.25 ×", ms.big <= 1.25 * ms.fresh],
      },
      {
        what: "The owner's memory after each 20,000 of those calls",
        measured: `core ${core.map(figure).join(", ")} MB; bridge ${bridge.map(figure).join(", ")} MB`,
        target: ["flat: within 10%", flat],
      },
    ],
  };
}
