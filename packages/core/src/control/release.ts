import { shellWord } from "@skapi/protocol/shell";
import type { Catalog } from "../owner/catalog/catalog.ts";
import { clearAlert } from "../owner/records/alerts.ts";
import { ALL_PEERS, type Ledgers } from "../owner/records/ledgers.ts";
import { release } from "../shared/peers/acts.ts";
import type { Peer } from "../shared/peers/peer.ts";
import { liftQuarantine } from "../owner/access/quarantine.ts";
import { type AccessFacts, previewPeer } from "./describe-access.ts";
import { findPeer } from "./find-peer.ts";
import type { Intents } from "./plans.ts";
import { type Directory, findSkill, nameOf, skillIdOf } from "./resolve.ts";
import { peerRevision } from "./revisions.ts";

export type ReleaseParts = Directory &
  AccessFacts & { ledgers: Pick<Ledgers, "erase">; catalog: Catalog };

/** Lifts quarantines and erases ledgers, for one peer or all. Returns the peers that had either. */
function releaseSkill(parts: ReleaseParts, name: string, only: Peer | undefined): Peer[] {
  const { store, peers, ledgers, catalog } = parts;
  // A nested skill's words are in its own ledger, whichever skill was called. A plugin's are in
  // those of all its skills.
  const names = new Set([name]);
  for (const one of names) {
    const { skill } = catalog.find(one) ?? {};
    if (skill === undefined) continue;
    const { authority, permitted } = skill;
    const mates = catalog.pluginMates(skill).map((mate) => mate.name);
    for (const other of [
      authority.skills,
      authority.tolerate.skills,
      permitted.skills,
      mates,
    ].flat())
      names.add(other);
  }
  const [skill, reached] = [skillIdOf(parts, name), [...names].map((one) => skillIdOf(parts, one))];
  if (only === undefined) {
    ledgers.erase(reached, ALL_PEERS);
    clearAlert(store, "collusion", ALL_PEERS, skill);
  }
  return (only ? [only] : peers.all()).filter((peer) => {
    const quarantined = liftQuarantine(parts, peer, skill, "the owner");
    clearAlert(store, "leak", peer.id, skill);
    return ledgers.erase(reached, peer.id) || quarantined;
  });
}

export function releaseIntent(parts: ReleaseParts): Intents<"skills/release"> {
  const { peers } = parts;
  return {
    async "skills/release"({ skill: name, peer: ref }) {
      const id = ref === undefined ? undefined : (await findPeer(parts, ref)).id;
      return {
        plan() {
          const [skill, only] = [
            skillIdOf(parts, name),
            id === undefined ? undefined : peers.get(id),
          ];
          const freed = (only ? [only] : peers.all()).filter(({ standing }) =>
            standing.quarantined.includes(skill),
          );
          const isWithStrangers =
            only !== undefined &&
            only !== peers.strangers &&
            peers.inForce(release(only.standing, skill)).quarantined.includes(skill);
          return {
            shown: {
              peers: freed.map((peer) => previewPeer(parts, peer, release(peer.standing, skill))),
              notes: [
                `The leak guard forgets what ${only?.name ?? "every peer"} has been shown of ${name}.`,
              ],
              warnings: isWithStrangers
                ? [
                    `It shares the strangers' quarantine, which stays. See: skapi skill release ${shellWord(name)} strangers`,
                  ]
                : [],
            },
            basis: [skill, freed.map(peerRevision)],
            commit() {
              const released = releaseSkill(parts, name, only);
              if (released.length === 0) findSkill(parts, name);
              return { released: released.map(nameOf) };
            },
          };
        },
      };
    },
  };
}
