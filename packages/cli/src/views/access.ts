import { ending, tierText, why } from "@skapi/client/words/access";
import { count, fromNow } from "@skapi/client/words/format";
import type { PeerDetail, PeerSummary } from "@skapi/protocol/control/trust";
import { table } from "../table.ts";
import { type Line, oneLine, styled } from "../terminal.ts";

function remarks({ blocked, members, connected }: PeerSummary): string {
  return [
    blocked && "blocked",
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
    OKR: (peer) => peer.okr,
    FAILURES: (peer) => peer.failures,
    SEEN: (peer) => peer.lastSeen && fromNow(peer.lastSeen),
    NOTES: remarks,
  });
}

export function peerLines(peer: PeerDetail): Line[] {
  const { calls, failures, finishedOkrs } = peer.record;
  const record = [
    count(calls, "call"),
    count(failures, "failure"),
    count(finishedOkrs, "finished OKR"),
  ];
  return [
    styled("bold", oneLine([peer.name, remarks(peer)].filter(Boolean).join(": "))),
    `  Id:        ${peer.id}`,
    `  Tier:      ${tierText(peer)}`,
    ...(peer.okr === null ? [] : [`  OKR:       ${oneLine(peer.okr)}`]),
    `  Failures:  ${peer.failures} in a row (the third costs a tier and all grants)`,
    `  Record:    ${record.join(", ")}`,
    ...(peer.access.length === 0
      ? []
      : [
          "",
          ...table(peer.access, {
            SKILL: (access) => access.skill,
            ACCESS: (access) => (access.open ? "open" : "closed"),
            WHY: why,
            UNTIL: ending,
          }),
        ]),
  ];
}
