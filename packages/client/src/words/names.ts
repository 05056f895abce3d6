import { shortId } from "@skapi/protocol/peer-id";

interface Named {
  peer?: string | undefined;
  peerId?: string | undefined;
}

/** A removed peer's name is free again, so two in one list may have it. Those get a part of their ids. */
export function peerLabels(rows: readonly Named[]): (row: Named) => string {
  const byName = Map.groupBy(
    new Map(rows.map((row) => [row.peerId, row])).values(),
    (row) => row.peer,
  );
  return ({ peer = "", peerId = "" }) => {
    if (peer === peerId) return `Stranger ${shortId(peerId)}`;
    return (byName.get(peer)?.length ?? 0) > 1 ? `${peer} (${shortId(peerId)})` : peer;
  };
}
