import {
  type LiveCall,
  type PausedJob,
  type QueuedCall,
  type RECORD_ROUTES,
  RunningCall,
  type Waiting,
} from "@skapi/protocol/control/records";
import type { Handlers } from "@skapi/protocol/route";
import { iso } from "../shared/iso.ts";
import { type Alert, listAlerts } from "../owner/records/alerts.ts";
import type { Journals } from "../owner/jobs/journals.ts";
import { latestPauses } from "../owner/jobs/pauses.ts";
import { commandLine, shellWord } from "@skapi/protocol/shell";
import type { Jobs } from "../caller/jobs/jobs.ts";
import { type CallQueue, ranMs } from "../owner/requests/call-queue.ts";
import type { Cards } from "../caller/cards/cards.ts";
import { ownAccess } from "../caller/cards/own-facts.ts";
import type { OwnerLog } from "../shared/records/owner-log.ts";
import { usageReport } from "../owner/records/usage-report.ts";
import { tidyName } from "../shared/peers/names.ts";
import type { Okrs } from "../owner/access/okrs.ts";
import { type Peer, STRANGERS } from "../shared/peers/peer.ts";
import { isApprovedServed, referenceTo, whyItWaits } from "./approvals.ts";
import { checkDays } from "./billing.ts";
import { comingEndings, type EndingParts } from "./endings.ts";
import { bridgeState, type FaultParts, findFaults } from "./faults.ts";
import { findPeer, findPeerInRecord } from "./find-peer.ts";
import { type HeldListParts, waitingResults } from "./held.ts";
import { nameOf, type Directory } from "./resolve.ts";
import { skillStatuses } from "./skills.ts";

export type RecordParts = Directory &
  EndingParts &
  HeldListParts &
  FaultParts & {
    agent: { address: string; network: string };
    ownerLog: Pick<OwnerLog, "read" | "nextEntry">;
    okrs: Okrs;
    cards: Pick<Cards, "cached" | "owners">;
    queue: Pick<CallQueue, "active">;
    jobs: Pick<Jobs, "open">;
    journals: Pick<Journals, "ofRequest" | "ofJob" | "stateOf">;
  };

const DEFAULT_LOG_ENTRIES = 100;
const MOST_PAUSED = 200;
const NOTHING = {
  path: null,
  peer: null,
  skill: null,
  okr: null,
  tier: null,
  time: null,
  trace: [],
};

/** How a command names a peer: the name of one that is not listed may be another's by now. */
function wordFor(parts: RecordParts, id: string): string {
  const peer = parts.peers.get(id);
  return peer.state === "listed" ? peer.name : id;
}

function fromAlert(
  parts: RecordParts,
  { kind, peer: id, skill: skillId, time, evidence, detail }: Alert,
): Waiting {
  const peer = id === "" ? null : nameOf(parts.peers.get(id));
  const common = { ...NOTHING, kind, peer, time: iso(time), trace: detail.trace ?? [] };
  if (kind !== "trust_request") {
    const skill = parts.catalog.nameOf(skillId);
    const words = [skill, ...(peer ? [wordFor(parts, id)] : [])].map(shellWord);
    return { ...common, skill, evidence, next: `skapi skill release ${words.join(" ")}` };
  }
  const { tier = "KNOWN", name = "" } = detail;
  const claim =
    peer?.name === id && tidyName(name) !== "" ? `Calls itself "${tidyName(name)}". ` : "";
  const next = `skapi trust promote ${shellWord(wordFor(parts, id))} --to ${tier}`;
  return { ...common, tier, evidence: (claim + evidence).trim(), next };
}

export function waitingFor(parts: RecordParts): Waiting[] {
  const { catalog } = parts;
  const approvals = catalog
    .asEdited()
    .filter(({ state }) => state === "unapproved")
    .map((entry): Waiting => ({
      ...NOTHING,
      kind: "approval",
      skill: entry.name,
      path: entry.claim ? (entry.skill?.place ?? null) : null,
      evidence:
        whyItWaits(catalog, entry) +
        (isApprovedServed(catalog, entry) ? " The approved version is served." : ""),
      next: `skapi skill approve ${shellWord(referenceTo(catalog, entry))}`,
    }));
  const proposals = parts.okrs.proposals().map((okr): Waiting => ({
    ...NOTHING,
    kind: "proposal",
    peer: parts.okrs.peersOf(okr).map(nameOf)[0] ?? null,
    okr: okr.name,
    time: iso(okr.created_at),
    evidence: okr.objective,
    next: `skapi okr accept ${shellWord(okr.name)}`,
  }));
  const held = waitingResults(parts).map(
    ({ id, ref, peer, peerId, skill, heldAt, keptUntil, reason }): Waiting => ({
      ...NOTHING,
      kind: "held",
      held: id,
      keptUntil,
      peer: { id: peerId, name: peer },
      skill,
      time: heldAt,
      evidence: reason,
      next: `skapi held show ${ref}`,
    }),
  );
  return [
    ...approvals,
    ...held,
    ...proposals,
    ...listAlerts(parts.store).map((alert) => fromAlert(parts, alert)),
  ];
}

function liveCalls({ queue, peers, journals }: RecordParts): {
  calls: LiveCall[];
  queued: QueuedCall[];
} {
  const [calls, queued]: [LiveCall[], QueuedCall[]] = [[], []];
  for (const call of queue.active()) {
    const { head, startedAt, willResume, progress = null, steps = 0, trace } = call;
    const { type, id, job = id, skill = "" } = head.header;
    if (type !== "call") continue;
    const about = { id, peer: nameOf(peers.get(call.peer)), skill };
    if (startedAt === undefined) {
      queued.push({ ...about, deadline: iso(call.endsAt) });
    } else {
      const times = { startedAt: iso(startedAt), ranMs: ranMs(call) ?? 0 };
      const journal = (willResume && journals.ofRequest(head.sender, id)?.job) || null;
      const command = call.command ? commandLine(call.command.words) : null;
      const soFar = { progress, steps, trace: [...trace], journal, command };
      calls.push({ ...about, job, ...times, willResume, ...soFar });
    }
  }
  return { calls, queued };
}

function pausedJobs({ store, peers, catalog, journals }: RecordParts): PausedJob[] {
  return latestPauses(store, MOST_PAUSED)
    .filter(({ id }) => journals.stateOf(id) !== "running")
    .map(({ id, name, sender, peer, skill, pause, state, time }) => ({
      job: name,
      peer: nameOf(peers.get(peer === STRANGERS ? sender : peer)),
      skill: catalog.nameOf(skill),
      journal: journals.ofJob(id) ? id : null,
      pause,
      state,
      since: iso(time),
    }));
}

export function recordHandlers(parts: RecordParts): Handlers<typeof RECORD_ROUTES> {
  const { peers, ownerLog } = parts;
  return {
    async status() {
      const skills = await skillStatuses(parts);
      const bridge = await bridgeState(parts);
      const { id, address, name } = parts.agent;
      const isListed = (peer: Peer): boolean => peer.state === "listed";
      const called = parts.cards.owners().map((owner) => peers.get(owner));
      const { calls, queued } = liveCalls(parts);
      return {
        id,
        address,
        name,
        network: bridge.networks[0]?.network ?? parts.agent.network,
        networks: bridge.networks,
        connected: bridge.connected,
        problem: bridge.problem,
        halted: parts.continuity.halted ?? null,
        pids: { core: process.pid, bridge: bridge.pid },
        model: parts.config.model?.name ?? null,
        faults: await findFaults(parts, bridge),
        skills,
        peers: peers.all().filter(isListed).length,
        access: called
          .filter(isListed)
          .flatMap((peer) =>
            ownAccess(parts.cards.cached(peer.id)).map((one) => ({ peer: nameOf(peer), ...one })),
          ),
        ending: comingEndings(parts, Date.now()),
        waiting: waitingFor(parts),
        running: calls.map((call) => RunningCall.parse(call)),
        queued: queued.length,
        jobs: parts.jobs.open(),
      };
    },

    "network/check": (input, signal) => parts.link.request("check", input, signal),

    async logs(
      { after, limit = DEFAULT_LOG_ENTRIES, peer: ref, skill, job, wait, ...only },
      signal,
    ) {
      const peer = ref === undefined ? undefined : (await findPeer(parts, ref)).id;
      const event = only.sent ? "sent" : only.wanted ? "wanted" : undefined;
      const query = { job, limit, event, peer, skill };
      let page = ownerLog.read({ ...query, after });
      while (wait && page.entries.length === 0) {
        await ownerLog.nextEntry(signal);
        page = ownerLog.read({ ...query, after: page.cursor });
      }
      const entries = page.entries.map((entry) => ({
        ...entry,
        peer: entry.peer && peers.get(entry.peer).name,
      }));
      return { entries, cursor: page.cursor };
    },

    async usage({ by = ["peer", "skill"], peer: ref, ...days }) {
      checkDays(days);
      const hasUsed = ({ id }: Peer): boolean =>
        usageReport(parts.store, [], { ...days, peer: id }).length > 0;
      const peer = ref === undefined ? undefined : (await findPeerInRecord(parts, ref, hasUsed)).id;
      return {
        usage: usageReport(parts.store, by, { ...days, peer }).map((row) => ({
          ...row,
          ...(row.peer && { peer: peers.get(row.peer).name, peerId: row.peer }),
          ...(row.skill && { skill: parts.catalog.nameOf(row.skill) }),
        })),
      };
    },

    "calls/live": () => ({ ...liveCalls(parts), paused: pausedJobs(parts) }),
  };
}
