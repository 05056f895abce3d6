import { entryLimits, recordText, sourceText, tierText } from "@skapi/client/words/access";
import { count, formatTime } from "@skapi/client/words/format";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { NewSecret } from "../engagements/invite-form.tsx";
import { useQuery } from "../query.ts";
import { DialogButton } from "../ui/dialog.tsx";
import { Empty, Facts, WhenLoaded, Text, When } from "../ui/parts.tsx";
import { Table } from "../ui/table.tsx";
import { CardView } from "./card-view.tsx";
import {
  BlockPeer,
  Demote,
  FinishOkr,
  PeerSnapshot,
  Promote,
  type Shown,
} from "../ui/access-acts.tsx";

function History({ id }: { id: string }): VNode {
  const query = useQuery((signal) => control("trust/history", { peer: id }, signal));
  return (
    <WhenLoaded query={query}>
      {({ changes }) => (
        <Table
          label="Changes of access"
          empty={<Empty title="No changes">Its access has never changed.</Empty>}
          rows={changes.toReversed()}
          columns={{
            Time: ({ time }) => <time>{formatTime(time)}</time>,
            Change: ({ change, skill }) => <Text of={skill ? `${change}: ${skill}` : change} />,
            Cause: ({ cause }) => <Text of={cause} />,
          }}
        />
      )}
    </WhenLoaded>
  );
}

function Details({ peer, okrs }: Shown): VNode {
  const { id, name, tier, blocked, failures } = peer;
  const given = peer.entries.map(
    (entry) => `${entry.skill ?? entry.tier}: ${entryLimits(entry)}, from ${sourceText(entry)}`,
  );
  return (
    <>
      <Facts
        of={{
          Tier: blocked ? `${tier}, blocked` : tierText(peer),
          Given: given.length > 0 && <Text of={given.join("\n")} />,
          OKRs: peer.okrs.length > 0 && <Text of={peer.okrs.join(", ")} />,
          "Counts as": peer.memberOf && <Text of={peer.memberOf.name} />,
          Denied: peer.access.flatMap(({ denied, skill }) => (denied ? [skill] : [])).join(", "),
          Team: peer.members !== null && count(peer.members, "member"),
          Failures: failures > 0 && `${failures} in a row. The third costs a tier and all grants.`,
          Record: recordText(peer),
          "Last seen": peer.lastSeen ? <When time={peer.lastSeen} /> : "never",
          Id: <code>{id}</code>,
        }}
      />
      <div class="row">
        <DialogButton title={`What ${name} sees`} body={<CardView id={id} blocked={blocked} />}>
          View as this client
        </DialogButton>
        <DialogButton title={`History of ${name}`} body={<History id={id} />}>
          History
        </DialogButton>
      </div>
      <Promote peer={peer} okrs={okrs} />
      {tier !== "UNTRUSTED" && <Demote peer={peer} />}
      {peer.okrs.map((okr) => (
        <FinishOkr key={okr} okr={okr} peer={peer} />
      ))}
      {id.startsWith("team:") && <NewSecret team={peer} />}
      <BlockPeer peer={peer} blocked={blocked} />
    </>
  );
}

export function PeerDialog({ id }: { id: string }): VNode {
  return <PeerSnapshot id={id}>{(shown) => <Details {...shown} />}</PeerSnapshot>;
}
