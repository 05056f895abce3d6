import type { RECORD_ROUTES, Waiting } from "@skapi/protocol/control/records";
import type { Handlers } from "@skapi/protocol/route";
import type { Core } from "../core.ts";
import { iso } from "../iso.ts";
import { type Alert, listAlerts } from "../records/alerts.ts";
import { shellWord } from "@skapi/protocol/shell";
import { tidyName } from "../trust/names.ts";
import { peersOf } from "./okrs.ts";
import { findAccount, nameOf } from "./resolve.ts";
import { skillStatus } from "./skills.ts";

const DEFAULT_LOG_ENTRIES = 100;
const NOTHING = { peer: null, skill: null, okr: null, tier: null, time: null, trace: [] };

/** How a command names a peer: the name of one that is not listed may be another's by now. */
function wordFor(core: Core, id: string): string {
  const peer = core.peers.get(id);
  return peer.listed ? peer.name : id;
}

function fromAlert(core: Core, { kind, peer: id, skill, time, evidence, detail }: Alert): Waiting {
  const peer = id === "" ? null : nameOf(core.peers.get(id));
  const common = { ...NOTHING, kind, peer, time: iso(time), trace: detail.trace ?? [] };
  if (kind !== "trust_request") {
    const words = [skill, ...(peer ? [wordFor(core, id)] : [])].map(shellWord);
    return { ...common, skill, evidence, next: `skapi skill release ${words.join(" ")}` };
  }
  const { tier = "KNOWN", name = "" } = detail;
  const claim =
    peer?.name === id && tidyName(name) !== "" ? `Calls itself "${tidyName(name)}". ` : "";
  const next = `skapi trust promote ${shellWord(wordFor(core, id))} --to ${tier}`;
  return { ...common, tier, evidence: (claim + evidence).trim(), next };
}

function waitingFor(core: Core): Waiting[] {
  const approvals = core.catalog
    .entries()
    .filter(({ state }) => state === "unapproved")
    .map(({ name }): Waiting => ({
      ...NOTHING,
      kind: "approval",
      skill: name,
      evidence: core.catalog.approved(name)
        ? "It has changed since it was approved."
        : "It declares authority.",
      next: `skapi skill approve ${shellWord(name)}`,
    }));
  const proposals = core.okrs
    .all()
    .filter(({ state }) => state === "proposed")
    .map((okr): Waiting => ({
      ...NOTHING,
      kind: "proposal",
      peer: peersOf(core, okr).map(nameOf)[0] ?? null,
      okr: okr.name,
      time: iso(okr.created_at),
      evidence: okr.objective,
      next: `skapi okr accept ${shellWord(okr.name)}`,
    }));
  return [
    ...approvals,
    ...proposals,
    ...listAlerts(core.store).map((alert) => fromAlert(core, alert)),
  ];
}

export function recordHandlers(core: Core): Handlers<typeof RECORD_ROUTES> {
  const { peers, audit } = core;
  return {
    async status() {
      // The core outlives a bridge that is being restarted, and must still answer.
      const bridge = await core.link.request("identity", {}).catch(() => ({
        pid: 0,
        connected: false,
        problem: "The bridge is restarting. See why in daemon.log.",
      }));
      const { id, address, name, network } = core.agent;
      return {
        id,
        address,
        name,
        network,
        connected: bridge.connected,
        problem: bridge.problem,
        pids: { core: process.pid, bridge: bridge.pid },
        model: core.config.model?.name ?? null,
        skills: core.catalog.everything().map((entry) => skillStatus(core, entry)),
        peers: peers.all().filter(({ listed }) => listed).length,
        waiting: waitingFor(core),
      };
    },

    "network/check": (_, signal) => core.link.request("check", {}, signal),

    async logs({ after, limit = DEFAULT_LOG_ENTRIES, sent, peer: ref, skill, wait }, signal) {
      const peer = ref === undefined ? undefined : (await findAccount(core, ref)).id;
      const query = { limit, event: sent ? "sent" : undefined, peer, skill };
      let page = audit.read({ ...query, after });
      while (wait && page.entries.length === 0) {
        await audit.nextEntry(signal);
        page = audit.read({ ...query, after: page.cursor });
      }
      const entries = page.entries.map((entry) => ({
        ...entry,
        peer: entry.peer && peers.get(entry.peer).name,
      }));
      return { entries, cursor: page.cursor };
    },

    usage: ({ by = ["peer", "skill"], since = "" }) => ({
      usage: core.usage
        .report(by, since)
        .map((row) => (row.peer ? { ...row, peer: peers.get(row.peer).name } : row)),
    }),

    "calls/live": () => ({
      calls: core.queue.active().flatMap(({ head, peer, startedAt, progress = null, trace }) =>
        startedAt === undefined
          ? []
          : {
              id: head.header.id,
              peer: nameOf(peers.get(peer)),
              skill: head.header.skill ?? "",
              startedAt: iso(startedAt),
              progress,
              trace: [...trace],
            },
      ),
    }),
  };
}
