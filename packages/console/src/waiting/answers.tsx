import { tierText } from "@skapi/client/words/access";
import { count } from "@skapi/client/words/format";
import type { Waiting } from "@skapi/protocol/control/records";
import type { PeerName } from "@skapi/protocol/control/shapes";
import type { VNode } from "preact";
import { BlockPeer, PeerSnapshot, Promote, Release } from "../ui/access-acts.tsx";
import { control } from "../control.ts";
import { WithheldButton } from "../skills/withheld.tsx";
import { Action } from "../ui/action.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Facts, Text } from "../ui/parts.tsx";
import { ApprovalButton } from "../skills/approval.tsx";
import { Evidence } from "../access/evidence.tsx";
import { HeldButton } from "../activity/held.tsx";
import { Proposal } from "./proposal.tsx";

function RequestReview({ item, peer }: { item: Waiting; peer: PeerName }): VNode {
  return (
    <PeerSnapshot id={peer.id}>
      {({ peer: detail, okrs }) => (
        <>
          <Facts
            of={{
              Id: <code>{peer.id}</code>,
              Team:
                detail.members !== null && `${count(detail.members, "member")}, of whom one asks`,
              "Tier now": tierText(detail),
              "Asks for": item.tier,
              "Its own words": item.evidence && <Text of={item.evidence} />,
            }}
          />
          {detail.name === detail.id && (
            <p class="notice warn">
              Anyone can claim any name. Check the id with whoever you think this is.
            </p>
          )}
          <Promote peer={detail} okrs={okrs} asked={item.tier} />
          <BlockPeer peer={peer} blocked={detail.blocked} />
        </>
      )}
    </PeerSnapshot>
  );
}

function TrustRequest({ item, peer }: { item: Waiting; peer: PeerName }): VNode {
  const decline = async (): Promise<string> => {
    await control("trust/decline", { peer: peer.id, askedAt: item.time ?? undefined });
    return `Declined the request of ${peer.name}.`;
  };
  const review = <RequestReview item={item} peer={peer} />;
  return (
    <>
      <DialogButton primary title={`Trust ${peer.name}`} body={review}>
        Review…
      </DialogButton>
      <Action label="Decline" run={decline} />
    </>
  );
}

/** The buttons that deal with one waiting item. Whatever opens access goes through a review. */
export function Answers({ item }: { item: Waiting }): VNode {
  const { kind, peer } = item;
  const skill = item.skill ?? "";
  if (kind === "trust_request" && peer) return <TrustRequest item={item} peer={peer} />;
  if (kind === "held")
    return <HeldButton id={item.held ?? ""} skill={skill} client={peer?.name ?? ""} />;
  if (kind === "proposal") return <Proposal name={item.okr ?? ""} time={item.time ?? ""} />;
  if (kind === "approval") {
    return (
      <ApprovalButton skill={skill} path={item.path}>
        Review…
      </ApprovalButton>
    );
  }
  const review = (
    <>
      <Evidence kind={kind} skill={skill} peer={peer} />
      {kind === "leak" && (
        <div>
          <WithheldButton skill={skill} />
        </div>
      )}
      <Release skill={skill} peer={peer} />
      {peer && <BlockPeer peer={peer} blocked={false} />}
    </>
  );
  return (
    <DialogButton primary title={`${skill} and ${peer?.name ?? "all clients"}`} body={review}>
      Review…
    </DialogButton>
  );
}
