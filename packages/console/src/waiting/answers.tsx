import { tierText } from "@skapi/client/words/access";
import type { Waiting } from "@skapi/protocol/control/records";
import type { PeerName } from "@skapi/protocol/control/shapes";
import type { VNode } from "preact";
import { Block, Promote, Release } from "../access/changes.tsx";
import { control } from "../control.ts";
import { OkrFacts } from "../engagements/okrs.tsx";
import { useQuery } from "../query.ts";
import { Action } from "../ui/action.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Facts, Loaded, Text } from "../ui/parts.tsx";
import { Trace } from "../ui/trace.tsx";
import { ApprovalReview } from "./approval.tsx";

function RequestReview({ item, peer }: { item: Waiting; peer: PeerName }): VNode {
  const query = useQuery((signal) => control("trust/show", { peer: peer.id }, signal));
  return (
    <Loaded query={query}>
      {(detail) => (
        <>
          <Facts
            of={{
              Id: <code>{peer.id}</code>,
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
          <Promote peer={detail} asked={item.tier} />
          <Block peer={peer} blocked={false} />
        </>
      )}
    </Loaded>
  );
}

function TrustRequest({ item, peer }: { item: Waiting; peer: PeerName }): VNode {
  const decline = async (): Promise<string> => {
    await control("trust/decline", { peer: peer.id });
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

function ProposalReview({ name }: { name: string }): VNode {
  const query = useQuery((signal) => control("okr/list", {}, signal));
  const accept = async (): Promise<string> => {
    await control("okr/accept", { name });
    return `Opened the OKR ${name}.`;
  };
  return (
    <Loaded query={query}>
      {({ okrs }) => (
        <>
          {okrs
            .filter((okr) => okr.name === name && okr.state === "proposed")
            .map((okr) => (
              <OkrFacts key={okr.name} okr={okr} />
            ))}
          <Action
            look="primary"
            label="Accept"
            hint="It raises no tier. When it ends, a peer above KNOWN falls one."
            run={accept}
          />
        </>
      )}
    </Loaded>
  );
}

function Proposal({ name }: { name: string }): VNode {
  const decline = async (): Promise<string> => {
    await control("okr/decline", { name });
    return `Declined the OKR ${name}.`;
  };
  return (
    <>
      <DialogButton primary title={`Proposed OKR ${name}`} body={<ProposalReview name={name} />}>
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
  if (kind === "proposal") return <Proposal name={item.okr ?? ""} />;
  if (kind === "approval") {
    return (
      <DialogButton primary title={`Approve ${skill}`} body={<ApprovalReview skill={skill} />}>
        Review…
      </DialogButton>
    );
  }
  const review = (
    <>
      <p class="prose">
        <Text of={item.evidence} />
      </p>
      <Trace effects={item.trace} />
      <Release skill={skill} peer={peer} />
      {peer && <Block peer={peer} blocked={false} />}
    </>
  );
  return (
    <DialogButton primary title={`${skill} and ${peer?.name ?? "all peers"}`} body={review}>
      Review…
    </DialogButton>
  );
}
