import type { Control } from "@skapi/protocol/control-api";
import type { CallRequest } from "@skapi/protocol/control/calls";
import { SkapiError } from "@skapi/protocol/errors";
import {
  callsAlone,
  reconnectAlone,
  reconnectTo,
  sampleFields,
} from "@skapi/showcase/bench/benchmarks";
import { type Load, measureCalls, type Pace, type Throughput } from "@skapi/showcase/bench/measure";
import { histogram, summarise } from "@skapi/showcase/bench/statistics";
import type { Command } from "commander";
import { type Cli, command, subcommandsOf } from "../cli.ts";
import { readInput } from "../input.ts";
import { interruption } from "../interrupt.ts";
import { type Line, note, showLive, styled } from "../terminal.ts";
import { asCount } from "../values.ts";

/** What a KNOWN peer is allowed by default. */
const DISCOVERIES_PER_MINUTE = 60;
const CALLS_PER_MINUTE = 120;

interface Flags {
  count?: number;
  rate?: number;
  restart?: true;
  concurrency?: number;
  skill?: string;
  input?: string;
}

function spreadLines(title: string, samples: number[]): Line[] {
  const { n, p50Ms, p95Ms, p99Ms } = summarise(samples);
  return [
    styled("bold", `${title}: median ${p50Ms} ms, p95 ${p95Ms} ms, p99 ${p99Ms} ms, over ${n}`),
    ...histogram(samples),
  ];
}

async function reconnect(cli: Cli, peer: string | undefined, flags: Flags): Promise<void> {
  const n = flags.count ?? 30;
  const pace: Pace = {
    n,
    perMinute: peer === undefined ? Infinity : (flags.rate ?? DISCOVERIES_PER_MINUTE),
    onProgress: (done) => showLive(`Reconnect ${done + 1} of ${n}`),
  };
  if (peer === undefined) note("Starting a relay and two agents.");
  const { samples, ...once } = await (peer === undefined
    ? reconnectAlone(pace, interruption())
    : reconnectTo(await cli.control(peer), peer, pace, flags.restart && cli.home));
  showLive("");
  const [firstContactMs, afterRestartMs] = [once.firstContactMs, once.afterRestartMs].map(
    (ms) => ms && Number(ms.toFixed(1)),
  );
  const shown = (ms: number | null | undefined, otherwise: string): string =>
    ms ? `${ms} ms` : `not measured (${otherwise})`;
  cli.print({ ...summarise(samples), firstContactMs, afterRestartMs }, () => [
    ...spreadLines("Hot reconnect", samples),
    `First contact:   ${shown(firstContactMs, "give a new invite as the peer")}`,
    `After a restart: ${shown(afterRestartMs, "add --restart")}`,
  ]);
}

async function requestFor(
  cli: Cli,
  control: Control,
  peer: string,
  flags: Flags,
): Promise<CallRequest> {
  const { skill, input } = flags;
  if (skill === undefined) {
    throw new SkapiError(
      "USAGE",
      "Name the skill with --skill. Each call runs it for real, at its owner's cost.",
    );
  }
  const view = (await control("discover", { peer, background: true })).skills.find(
    ({ name }) => name === skill,
  );
  if (input !== undefined) return { peer, skill, ...(await readInput(cli.home, [], input)) };
  return { peer, skill, fields: view ? sampleFields(view) : [] };
}

async function calls(cli: Cli, peer: string | undefined, flags: Flags): Promise<void> {
  const { count: n = peer ? 30 : 5000, concurrency = peer ? 4 : 64 } = flags;
  const load: Load = {
    n,
    concurrency,
    perMinute: flags.rate ?? (peer ? CALLS_PER_MINUTE : Infinity),
    onProgress: (done) => showLive(`${done} of ${n} calls`),
  };
  let measured: Throughput;
  if (peer === undefined) {
    if (flags.skill ?? flags.input)
      throw new SkapiError("USAGE", "--skill and --input need a peer.");
    note("Starting a relay and two agents.");
    measured = await callsAlone(load, interruption());
  } else {
    const control = await cli.control(peer);
    measured = await measureCalls(control, await requestFor(cli, control, peer, flags), load);
  }
  showLive("");
  const { samples, callsPerSecond } = measured;
  cli.print({ ...summarise(samples), concurrency, callsPerSecond }, () => [
    ...spreadLines(`Calls, ${concurrency} in flight`, samples),
    `${callsPerSecond} calls a second`,
  ]);
}

export function benchCommand(cli: Cli): Command {
  const alone = "With no peer it starts a relay and two agents of its own.";
  const bench = command("bench", "Measure reconnects and calls.", "skapi bench reconnect");
  const subcommand = subcommandsOf(bench);

  subcommand(
    "reconnect [peer]",
    `Time the check of a cached card. ${alone}`,
    "skapi bench reconnect acme",
  )
    .option("-n, --count <n>", "how many reconnects (default: 30)", asCount)
    .option(
      "--rate <n>",
      `the most a minute to a peer (default: ${DISCOVERIES_PER_MINUTE})`,
      asCount,
    )
    .option("--restart", "also restart this home's daemon, and time the first reconnect")
    .action((peer: string | undefined, flags: Flags) => reconnect(cli, peer, flags));

  subcommand(
    "calls [peer]",
    `Time calls, several at once. ${alone}`,
    "skapi bench calls",
    "skapi bench calls acme --skill code-review --input @request.json",
  )
    .option("--skill <name>", "the peer's skill")
    .option("--input <json|@file|->", "its input (default: 200 bytes in each required text)")
    .option("-n, --count <n>", "how many calls (default: 5000, or 30 to a peer)", asCount)
    .option("--concurrency <n>", "how many at once (default: 64, or 4 to a peer)", asCount)
    .option("--rate <n>", `the most a minute (default: ${CALLS_PER_MINUTE} to a peer)`, asCount)
    .action((peer: string | undefined, flags: Flags) => calls(cli, peer, flags));

  return bench;
}
