import type { LogEntry } from "@skapi/protocol/control/records";
import type { JobEvent, STEP_ROUTES } from "@skapi/protocol/control/steps";
import { SkapiError } from "@skapi/protocol/errors";
import type { Handlers } from "@skapi/protocol/route";
import type { Catalog } from "../owner/catalog/catalog.ts";
import { eventsOf } from "../owner/jobs/job-events.ts";
import type { JournalHead, Journals } from "../owner/jobs/journals.ts";
import type { HostedJob } from "../owner/jobs/pauses.ts";
import { type Peer, STRANGERS } from "../shared/peers/peer.ts";
import type { Peers } from "../shared/peers/peers.ts";
import type { OwnerLog } from "../shared/records/owner-log.ts";

export interface StepParts {
  journals: Pick<Journals, "named" | "lines" | "last" | "stateOf">;
  ownerLog: Pick<OwnerLog, "read">;
  catalog: Pick<Catalog, "find" | "nameOf">;
  peers: Pick<Peers, "get">;
}

function peerOf({ peers }: StepParts, { peer, sender }: HostedJob): Peer {
  return peers.get(peer === STRANGERS ? sender : peer);
}

function lastOutcome({ ownerLog }: StepParts, job: string, peer?: string): LogEntry | undefined {
  const { entries } = ownerLog.read({ job, peer, limit: 100 });
  return entries.findLast(({ event }) => ["call", "refused", "sent"].includes(event));
}

function whyNoJournal(parts: StepParts, job: string): string {
  const entry = lastOutcome(parts, job);
  if (entry === undefined) return `No job with the id ${job} has run here. See: skapi logs`;
  const { type = "prompt" } = parts.catalog.find(entry.skill ?? "")?.skill?.runner ?? {};
  const why =
    entry.event === "sent"
      ? "this agent made that call, and its steps stay with the skill's owner"
      : type !== "prompt"
        ? `${entry.skill} has a handler, and only a prompt skill's steps are stored`
        : entry.event === "refused"
          ? "it was refused"
          : "they are no longer kept. They go after retention.payloads, at limits.journals, with their session, and when their peer is purged";
  return `There are no steps for ${job}: ${why}. For the rest, see: skapi logs ${job}`;
}

function findJournal(parts: StepParts, reference: string): JournalHead {
  const named = parts.journals.named(reference);
  const [found] = named;
  if (found === undefined) throw new SkapiError("NOT_FOUND", whyNoJournal(parts, reference));
  if (named.length === 1) return found;
  const choices = named.map(
    (head) => `${head.job} (${peerOf(parts, parts.journals.last(head, "request")!.job).name})`,
  );
  throw new SkapiError(
    "CONFLICT",
    `Callers choose their jobs' ids, and ${named.length} jobs have the id ${reference}. Name one by its own: ${choices.join(", ")}`,
  );
}

/** A call that may not go on after a restart never runs again, so only the log has its end. */
function loggedEnding(parts: StepParts, { callName: call }: JournalHead, peer: Peer): JobEvent[] {
  const { time, outcome, reason } = lastOutcome(parts, call, peer.id) ?? {};
  return time && outcome
    ? [{ type: "ending", time, call, outcome, ...(reason && { reason }) }]
    : [];
}

export function stepHandlers(parts: StepParts): Handlers<typeof STEP_ROUTES> {
  const { journals, catalog } = parts;
  return {
    "logs/steps"({ job: reference }) {
      const head = findJournal(parts, reference);
      const { job, version } = journals.last(head, "request")!;
      const [peer, state] = [peerOf(parts, job), journals.stateOf(head.job)];
      const events = eventsOf(journals.lines(head.job, "request", "step", "ending"));
      const lacksEnding = state !== "running" && events.at(-1)?.type !== "ending";
      return {
        job: job.name,
        id: job.id,
        peer: peer.name,
        peerId: peer.id,
        skill: catalog.nameOf(job.skill),
        version,
        digest: head.skills[0]?.digest ?? "",
        state,
        events: lacksEnding ? [...events, ...loggedEnding(parts, head, peer)] : events,
      };
    },
  };
}
