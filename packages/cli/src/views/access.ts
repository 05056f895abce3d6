import {
  endings,
  entryLimits,
  recordText,
  sourceText,
  tierText,
  why,
} from "@skapi/client/words/access";
import { fromNow } from "@skapi/client/words/format";
import type { PeerDetail, PeerSummary } from "@skapi/protocol/control/trust";
import { table } from "../table.ts";
import { type Line, oneLine, styled } from "../terminal.ts";

function remarks({ state, blocked, members, memberOf, connected }: PeerSummary): string {
  return [
    state === "invited" && "invited, not connected yet",
    state === "removed" && "removed",
    blocked && "blocked",
    memberOf && `counts as ${memberOf.name}`,
    members !== null && `team of ${members}`,
    connected && "you can call it",
  ]
    .filter(Boolean)
    .join(", ");
}

export function peerTable(peers: PeerSummary[]): Line[] {
  if (peers.length === 0) {
    return [
      "No peers yet. Invite one with: skapi invite",
      "Or join one with: skapi connect <invite>",
    ];
  }
  return table(peers, {
    NAME: (peer) => peer.name,
    TIER: (peer) => peer.tier + (peer.until === null ? "" : ` (ends ${fromNow(peer.until)})`),
    GRANTS: (peer) => peer.grants.join(","),
    OKR: (peer) => peer.okrs.join(","),
    FAILURES: (peer) => peer.failures,
    SEEN: (peer) => peer.lastSeen && fromNow(peer.lastSeen),
    NOTES: remarks,
  });
}

export function peerLines(peer: PeerDetail): Line[] {
  return [
    styled("bold", oneLine([peer.name, remarks(peer)].filter(Boolean).join(": "))),
    `  Id:        ${peer.id}`,
    `  Tier:      ${tierText(peer)}`,
    ...(peer.okr === null ? [] : [`  OKR:       ${oneLine(peer.okrs.join(", "))}`]),
    `  Failures:  ${peer.failures} in a row (the third costs a tier and all grants)`,
    `  Record:    ${recordText(peer)}`,
    ...(peer.entries.length === 0
      ? []
      : [
          "",
          ...table(peer.entries, {
            ID: (entry) => entry.id,
            GIVEN: (entry) => entry.skill ?? `the tier ${entry.tier}`,
            BY: sourceText,
            LASTS: (entry) => entryLimits(entry),
          }),
        ]),
    ...(peer.access.length === 0
      ? []
      : [
          "",
          ...table(peer.access, {
            SKILL: (access) => access.skill,
            ACCESS: (access) => (access.open ? "open" : "closed"),
            WHY: why,
            LASTS: (access) => endings(access).join("; "),
          }),
        ]),
  ];
}
