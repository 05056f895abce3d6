import type { RECOVERY_ROUTES } from "@skapi/protocol/control/recovery";
import { SkapiError } from "@skapi/protocol/errors";
import { formatMoney } from "@skapi/protocol/money";
import type { Handlers } from "@skapi/protocol/route";
import { shellWord } from "@skapi/protocol/shell";
import { capOf, doubtCaps } from "../caller/spending/spending.ts";
import type { Continuity } from "../continuity.ts";
import { iso } from "../shared/iso.ts";
import { holdsName, type Peer } from "../shared/peers/peer.ts";
import { type AccessFacts, openSkills, previewPeer } from "./describe-access.ts";
import type { Intents } from "./plans.ts";
import type { Directory } from "./resolve.ts";
import { peerRevision } from "./revisions.ts";

export type RecoveryParts = Directory & AccessFacts & { continuity: Continuity };

function capNotes({ store }: RecoveryParts, { id, name }: Peer): string[] {
  const cap = capOf(store, id);
  if (cap === undefined) return [];
  return [
    `Your cap of ${formatMoney(cap)} with ${name} refuses every price for the rest of the month, until you set it again: skapi peers cap ${shellWord(name)} <amount>`,
  ];
}

export function haltHandlers({
  continuity,
}: RecoveryParts): Handlers<Pick<typeof RECOVERY_ROUTES, "halt">> {
  return {
    halt({ since }) {
      if (Date.parse(since) > Date.now())
        throw new SkapiError("USAGE", `${since} has not come yet. Give the day of the backup.`);
      continuity.halt("earlier_copy", Date.parse(since));
      return {};
    },
  };
}

export function recoveryIntent(parts: RecoveryParts): Intents<"recover"> {
  const { continuity, peers, store } = parts;
  return {
    recover() {
      let warnings: string[] = [];
      return {
        async prepare() {
          warnings = (await continuity.reinstall()).map(
            ({ network, problem }) =>
              `Not registered on ${network}. ${problem} Later, run: skapi network add ${network}`,
          );
        },
        plan() {
          const { halted } = continuity;
          if (halted === undefined)
            throw new SkapiError(
              "CONFLICT",
              "This home is not halted, so there is nothing to recover. If it did come from a backup, add: --backup-of <day>",
            );
          const known = peers.inOrder().filter(holdsName);
          const allowed = known.filter(({ standing }) => standing.entries.length > 0);
          const open = openSkills(parts, peers.strangers.standing).map(({ name }) => name);
          return {
            shown: {
              peers: allowed.map((peer) => previewPeer(parts, peer, peer.standing)),
              notes: [
                "This home serves again, and any other copy of it is cut off.",
                "It knows nothing of what was changed in the gap: denials, blocks, quarantines, prices and caps, or new peers.",
                "Its open invites were revoked, and its unfinished calls and sessions were ended. Statements mark the gap.",
                ...peers.all().flatMap((peer) => capNotes(parts, peer)),
                ...(open.length > 0 ? [`Anyone can call ${open.join(", ")}.`] : []),
                allowed.length === 0 ? "No peer has access." : "These peers have access:",
              ],
            },
            basis: [open, allowed.map(peerRevision)],
            async commit() {
              const now = Date.now();
              doubtCaps(store, now);
              await continuity.resume();
              return { gap: { since: halted.since, until: iso(now) }, warnings };
            },
          };
        },
      };
    },
  };
}
