// Every label's value is a fixed word of skapi's own. A name could be a caller's or a skill's text.

import { guardedServer } from "@skapi/host/loopback/server";
import { HealthFault, healthFault } from "@skapi/protocol/control/faults";
import { Waiting } from "@skapi/protocol/control/records";
import { PEER_ERRORS } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";
import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { CallQueue } from "../owner/requests/call-queue.ts";
import type { NewLogEntry } from "../shared/records/owner-log.ts";
import type { HealthState } from "./news.ts";

const OUTCOMES = new Set(["OK", ...Object.keys(PEER_ERRORS)]);
const BUCKETS = [0.01, 0.1, 1, 5, 15, 60, 300, 1800, 7200];

export interface MetricsServer {
  onEntry: (entry: NewLogEntry) => void;
  listen(port: number): Promise<unknown>;
  close(): Promise<void>;
}

export function metricsServer(
  look: () => Promise<HealthState>,
  queue: Pick<CallQueue, "active">,
): MetricsServer {
  const registry = new Registry();
  const about = (name: string, help: string, ...labelNames: string[]) => ({
    name,
    help,
    labelNames,
    registers: [registry],
  });
  const healthy = new Gauge(about("skapi_healthy", "1 unless there is a fault."));
  const faults = new Gauge(about("skapi_faults", "Faults and warnings.", "code", "level"));
  const waiting = new Gauge(about("skapi_waiting", "What waits for the owner.", "kind"));
  const active = new Gauge(about("skapi_active_calls", "Peers' calls under way.", "state"));
  const calls = new Counter(about("skapi_calls_total", "Calls that ran.", "outcome"));
  const refusals = new Counter(about("skapi_refusals_total", "Refused requests.", "outcome"));
  const times = new Histogram({
    ...about("skapi_call_duration_seconds", "How long calls ran."),
    buckets: BUCKETS,
  });
  const memory = new Gauge(about("process_resident_memory_bytes", "The core's memory."));
  new Gauge(about("process_start_time_seconds", "When the core started.")).set(
    performance.timeOrigin / SECOND,
  );
  // A rate shows no first increase of a series that has not been seen at zero.
  for (const outcome of OUTCOMES) for (const one of [calls, refusals]) one.inc({ outcome }, 0);

  async function scrape(): Promise<string> {
    const state = await look();
    healthy.set(Number(state.faults.every(({ level }) => level !== "fault")));
    for (const code of HealthFault.shape.code.options) {
      const { level } = healthFault(code, "");
      faults.set({ code, level }, state.faults.filter((one) => one.code === code).length);
    }
    for (const kind of Waiting.shape.kind.options)
      waiting.set({ kind }, state.waiting.filter((one) => one.kind === kind).length);
    const all = [...queue.active()].filter(({ head }) => head.header.type === "call");
    const running = all.filter(({ startedAt }) => startedAt !== undefined).length;
    active.set({ state: "running" }, running);
    active.set({ state: "queued" }, all.length - running);
    memory.set(process.memoryUsage.rss());
    return registry.metrics();
  }

  // A scraper cannot be given a token that changes with each start.
  const server = guardedServer({ bodyLimit: 1, admits: () => true });
  server.app.get("/metrics", async (_, reply) =>
    reply.type(registry.contentType).send(await scrape()),
  );
  return {
    onEntry({ event, outcome = "", ms }) {
      if (!OUTCOMES.has(outcome)) return;
      if (event === "call") calls.inc({ outcome });
      if (event === "refused") refusals.inc({ outcome });
      if (ms !== undefined) times.observe(ms / SECOND);
    },
    listen: (port) => server.listen(port),
    close: () => server.app.close(),
  };
}
