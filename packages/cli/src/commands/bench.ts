import { startDaemon, stopDaemon } from "@skapi/host/processes/daemon";
import type { Control } from "@skapi/protocol/control-api";
import type { CallRequest } from "@skapi/protocol/control/calls";
import { SkapiError } from "@skapi/protocol/errors";
import { isJsonObject } from "@skapi/protocol/json";
import type { SkillView } from "@skapi/protocol/view";
import type { Command } from "commander";
import { measureCalls, measureReconnects } from "../bench/measure.ts";
import { ECHO_CALL, withRig } from "../bench/rig.ts";
import { histogram, summarise, timed } from "../bench/statistics.ts";
import { type Cli, command } from "../cli.ts";
import { readInput } from "../input.ts";
import { type Line, note, styled } from "../terminal.ts";
import { asCount } from "../values.ts";

/** What a KNOWN peer is allowed by default. */
const DISCOVERIES_PER_MINUTE = 60;
const CALLS_PER_MINUTE = 120;
const WARM_UP_CALLS = 500;

interface Flags {
  count?: number;
  rate?: number;
  restart?: true;
  concurrency?: number;
  skill?: string;
  input?: string;
}

interface Reconnects {
  samples: number[];
  firstContactMs: number | null;
  afterRestartMs: number | null;
}

function spreadLines(title: string, samples: number[]): Line[] {
  const { n, p50Ms, p95Ms, p99Ms } = summarise(samples);
  return [
    styled("bold", `${title}: median ${p50Ms} ms, p95 ${p95Ms} ms, p99 ${p99Ms} ms, over ${n}`),
    ...histogram(samples),
  ];
}

function reconnectAlone(n: number): Promise<Reconnects> {
  note("Starting a relay and two agents.");
  return withRig(async ({ owner, caller, firstContact }) => {
    const firstContactMs = await timed(firstContact);
    const samples = await measureReconnects(caller.control, "owner", { n, perMinute: Infinity });
    await Promise.all([owner.restart(), caller.restart()]);
    return {
      samples,
      firstContactMs,
      afterRestartMs: await timed(() => caller.control("call", ECHO_CALL)),
    };
  });
}

/** No skill is called, since a real one may cost its owner money. */
async function reconnectTo(cli: Cli, peer: string, n: number, flags: Flags): Promise<Reconnects> {
  const control = await cli.control(peer);
  const connected = async (): Promise<number> =>
    (await control("peers/list", {})).peers.filter((one) => one.connected).length;
  const fetchCard = (): Promise<number> => timed(() => control("discover", { peer }));

  const before = await connected();
  const firstMs = await fetchCard();
  const firstContactMs = (await connected()) > before ? firstMs : null;
  const samples = await measureReconnects(control, peer, {
    n,
    perMinute: flags.rate ?? DISCOVERIES_PER_MINUTE,
  });
  if (!flags.restart) return { samples, firstContactMs, afterRestartMs: null };
  await stopDaemon(cli.home);
  await startDaemon(cli.home, {});
  await control("status", {}).catch(() => {});
  return { samples, firstContactMs, afterRestartMs: await fetchCard() };
}

async function reconnect(cli: Cli, peer: string | undefined, flags: Flags): Promise<void> {
  const n = flags.count ?? 30;
  const { samples, ...once } = await (peer === undefined
    ? reconnectAlone(n)
    : reconnectTo(cli, peer, n, flags));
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

/** 200 bytes in each required text field. Any other required field needs `--input`. */
function sampleFields({ inputSchema: { properties, required } }: SkillView): [string, string][] {
  return Object.entries(isJsonObject(properties) ? properties : {})
    .filter(
      ([key, schema]) =>
        Array.isArray(required) &&
        required.includes(key) &&
        isJsonObject(schema) &&
        schema["type"] === "string",
    )
    .map(([key]) => [key, "x".repeat(200)]);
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
  const view = (await control("discover", { peer })).skills.find(({ name }) => name === skill);
  if (input !== undefined) return { peer, skill, ...(await readInput(cli.home, [], input)) };
  return { peer, skill, fields: view ? sampleFields(view) : [] };
}

async function calls(cli: Cli, peer: string | undefined, flags: Flags): Promise<void> {
  const { count: n = peer ? 30 : 5000, concurrency = peer ? 4 : 64 } = flags;
  let measured: Awaited<ReturnType<typeof measureCalls>>;
  if (peer === undefined) {
    if (flags.skill ?? flags.input)
      throw new SkapiError("USAGE", "--skill and --input need a peer.");
    note("Starting a relay and two agents.");
    measured = await withRig(async ({ caller, firstContact }) => {
      const load = { n, concurrency, perMinute: flags.rate ?? Infinity };
      await firstContact();
      await measureCalls(caller.control, ECHO_CALL, {
        n: Math.min(n, WARM_UP_CALLS),
        concurrency,
        perMinute: Infinity,
      });
      return measureCalls(caller.control, ECHO_CALL, load);
    });
  } else {
    const control = await cli.control(peer);
    const load = { n, concurrency, perMinute: flags.rate ?? CALLS_PER_MINUTE };
    measured = await measureCalls(control, await requestFor(cli, control, peer, flags), load);
  }
  const { samples, callsPerSecond } = measured;
  cli.print({ ...summarise(samples), concurrency, callsPerSecond }, () => [
    ...spreadLines(`Calls, ${concurrency} in flight`, samples),
    `${callsPerSecond} calls a second`,
  ]);
}

export function benchCommand(cli: Cli): Command {
  const alone = "With no peer it starts a relay and two agents of its own.";
  return command("bench", "Measure reconnects and calls.", "skapi bench reconnect")
    .addCommand(
      command(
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
        .action((peer: string | undefined, flags: Flags) => reconnect(cli, peer, flags)),
    )
    .addCommand(
      command(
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
        .action((peer: string | undefined, flags: Flags) => calls(cli, peer, flags)),
    );
}
