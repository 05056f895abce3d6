import { endings, why } from "@skapi/client/words/access";
import { priceText } from "@skapi/client/words/prices";
import type { PeerDetail, SkillAccess } from "@skapi/protocol/control/trust";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { findPrice, PriceButton } from "../money/price-form.tsx";
import { useQuery } from "../query.ts";
import { ChangeForm } from "../ui/change.tsx";
import { Badge, Facts, WhenLoaded, ProblemNote, Text } from "../ui/parts.tsx";
import { Evidence } from "./evidence.tsx";
import { BlockPeer, PeerSnapshot, Release, seenPeer, type Shown } from "../ui/access-acts.tsx";
import { GrantForm, HeldGrant } from "./grant-form.tsx";

function Changes({ peer, okrs, access }: Shown & { access: SkillAccess }): VNode {
  const { skill, denied, grants } = access;
  if (peer.blocked) return <BlockPeer peer={peer} blocked />;

  const target = (): { peer: string; skill: string } => ({ ...seenPeer(peer), skill });
  const granted = grants.length > 0;
  return (
    <>
      {grants.map((grant) => (
        <HeldGrant key={grant.id} peer={peer} grant={grant} />
      ))}
      {access.why === "quarantined" ? (
        <>
          <Evidence kind="quarantine" skill={skill} peer={peer} />
          <Release skill={skill} peer={peer} />
        </>
      ) : (
        <GrantForm peer={peer} okrs={okrs} access={access} />
      )}
      {denied ? (
        <ChangeForm
          route="trust/revoke"
          label={granted ? "Lift denial, and end its grants" : "Lift denial"}
          hint="Its tier decides again."
          request={target}
          done={() => `${skill} is no longer denied to ${peer.name}.`}
        />
      ) : (
        <ChangeForm
          route="trust/deny"
          look="danger"
          label={granted ? "Deny, and end its grants" : "Deny"}
          hint="Closed, whatever its tier."
          request={target}
          done={() => `Denied ${skill} to ${peer.name}.`}
        />
      )}
    </>
  );
}

function Price({ skill, peer }: { skill: string; peer: PeerDetail }): VNode {
  const query = useQuery((signal) => control("prices/list", {}, signal));
  return (
    <div class="row spread">
      <WhenLoaded query={query}>
        {({ prices }) => {
          const price =
            findPrice(prices, { skill, peer }) ?? findPrice(prices, { skill, peer: null });
          return <Facts of={{ Price: priceText(price) }} />;
        }}
      </WhenLoaded>
      <PriceButton skill={skill} peer={peer}>
        Its own price…
      </PriceButton>
    </div>
  );
}

export function CellDialog({ id, skill }: { id: string; skill: string }): VNode {
  return (
    <PeerSnapshot id={id}>
      {({ peer, okrs }) => {
        const access = peer.access.find((each) => each.skill === skill);
        if (access === undefined) return <ProblemNote>This skill is no longer served.</ProblemNote>;
        return (
          <>
            <Facts
              of={{
                Access: access.open ? <Badge tone="good">open</Badge> : <Badge>closed</Badge>,
                Why: peer.blocked ? "the client is blocked" : <Text of={why(access)} />,
                Lasts: access.open && <Text of={endings(access).join("\n")} />,
                Denial: access.denied && "denied to this client",
                "Client's tier": peer.tier,
              }}
            />
            <Price skill={skill} peer={peer} />
            <Changes peer={peer} okrs={okrs} access={access} />
          </>
        );
      }}
    </PeerSnapshot>
  );
}
