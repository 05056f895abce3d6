// Looks after the agent while nobody asks for its status.

import type { Home } from "@skapi/host/home/home";
import { tellOwner } from "@skapi/host/processes/tell-owner";
import { type HealthFault, healthFault } from "@skapi/protocol/control/faults";
import { messageOf } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import { SECOND } from "@skapi/protocol/units";
import { bridgeState, findFaults } from "../control/faults.ts";
import { type RecordParts, waitingFor } from "../control/records.ts";
import { atMost } from "../shared/alarm.ts";
import type { NewLogEntry, OwnerLog } from "../shared/records/owner-log.ts";
import type { MetricsServer } from "./metrics.ts";
import { watchModels } from "./models.ts";
import { type HealthState, NewsDesk } from "./news.ts";

const LOOK_EVERY = 2 * SECOND;
const FAILURES_IN_A_ROW = 5;

type WatchParts = RecordParts & { ownerLog: Pick<OwnerLog, "onEntry"> };

/** A caller's input can be the cause, so it is only a warning. */
export function watchFailures({
  raised,
}: Pick<WatchParts, "raised">): (entry: NewLogEntry) => void {
  const streaks = new Map<string, number>();
  return ({ event, skill, outcome }) => {
    if (event !== "call" || !skill) return;
    if (outcome === "OK" && streaks.delete(skill)) raised.delete(`failing ${skill}`);
    // A model or a handler that hangs shows in no other way.
    if (outcome !== "SKILL_FAILED" && outcome !== "DEADLINE_EXCEEDED") return;
    const streak = (streaks.get(skill) ?? 0) + 1;
    streaks.set(skill, streak);
    if (streak < FAILURES_IN_A_ROW) return;
    const message = `The last ${streak} calls of ${skill} have failed or run out of time. See why with: skapi logs --skill ${shellWord(skill)}`;
    raised.set(`failing ${skill}`, healthFault("calls_failing", message, skill));
  };
}

/** Returns how to stop. None of it holds up the start. */
export function keepWatch(home: Home, parts: WatchParts): () => Promise<void> {
  const { command, metrics_port: port } = parts.config.watch;
  const stopped = new AbortController();
  const { signal } = stopped;
  function raise(code: HealthFault["code"], message: string | undefined): void {
    if (message === undefined) parts.raised.delete(code);
    else parts.raised.set(code, healthFault(code, message));
  }
  async function look(): Promise<HealthState> {
    const faults = await findFaults(parts, await bridgeState(parts));
    return { faults, waiting: waitingFor(parts) };
  }

  const desk = new NewsDesk(async (news) => {
    const why = await tellOwner(home, command!, news, signal);
    const fix = "skapi tries again in a minute. Try it by hand, in the home's folder.";
    raise("watch_command", why && `watch.command in config.yaml has failed: ${why}. ${fix}`);
    return why === undefined;
  });

  let metrics: MetricsServer | undefined;
  let isListening = false;
  async function serveMetrics(): Promise<void> {
    if (port === undefined || isListening) return;
    if (metrics === undefined) {
      metrics = (await import("./metrics.ts")).metricsServer(look, parts.queue);
      parts.ownerLog.onEntry(metrics.onEntry);
    }
    const why = await metrics.listen(port).then(() => undefined, messageOf);
    const fix = "Free the port, or change watch.metrics_port in config.yaml and restart.";
    raise("watch_metrics", why && `The metrics cannot be served: ${why}. ${fix}`);
    isListening = why === undefined;
  }

  let round: Promise<void> | undefined;
  function goRound(): void {
    round ??= serveMetrics()
      .then(async () => (command === undefined ? undefined : desk.look(await look())))
      .catch((error: unknown) => (signal.aborted ? undefined : console.error(error)))
      .finally(() => (round = undefined));
  }

  parts.ownerLog.onEntry(watchFailures(parts));
  const timers = [goRound, watchModels(home, parts, signal)].map((work) =>
    setInterval(work, LOOK_EVERY).unref(),
  );
  goRound();
  return async () => {
    timers.forEach(clearInterval);
    stopped.abort();
    await atMost(LOOK_EVERY, Promise.resolve(round));
    await metrics?.close();
  };
}
