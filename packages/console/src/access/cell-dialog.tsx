import { ending, grantTexts, openSkills, why } from "@skapi/client/words/access";
import { priceText } from "@skapi/client/words/prices";
import type { PeerDetail, SkillAccess } from "@skapi/protocol/control/trust";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { findPrice, PriceButton } from "../money/price-form.tsx";
import { useQuery } from "../query.ts";
import { Action } from "../ui/action.tsx";
import { Badge, Facts, Loaded, Problem, Text } from "../ui/parts.tsx";
import { Evidence } from "../waiting/evidence.tsx";
import { Block, Release, seenPeer } from "./changes.tsx";
import { GrantForm } from "./grant-form.tsx";

function Changes({ peer, access }: { peer: PeerDetail; access: SkillAccess }): VNode {
  const { skill, denied } = access;
  if (peer.blocked) return <Block peer={peer} blocked />;

  const target = { ...seenPeer(peer), skill };
  const granted = access.grants.length > 0;
  const revoke = async (): Promise<string> => openSkills(await control("trust/revoke", target));
  const deny = async (): Promise<string> => openSkills(await control("trust/deny", target));
  const undo = [granted && "Revoke grant", denied && "Lift denial"].filter(Boolean).join(" and ");
  return (
    <>
      {access.why === "quarantined" ? (
        <>
          <Evidence kind="quarantine" skill={skill} peer={peer} />
          <Release skill={skill} peer={peer} />
        </>
      ) : (
        <GrantForm peer={peer} access={access} />
      )}
      {undo && <Action label={undo} hint="Its tier decides again." run={revoke} />}
      {!denied && (
        <Action
          look="danger"
          label={granted ? "Deny, and end its grant" : "Deny"}
          hint={`Closed, whatever its tier.${granted ? " Lifting the denial does not bring the grant back." : ""}`}
          run={deny}
        />
      )}
    </>
  );
}

function Price({ skill, peer }: { skill: string; peer: PeerDetail }): VNode {
  const query = useQuery((signal) => control("prices/list", {}, signal));
  return (
    <div class="row spread">
      <Loaded query={query}>
        {({ prices }) => {
          const price =
            findPrice(prices, { skill, peer }) ?? findPrice(prices, { skill, peer: null });
          return <Facts of={{ Price: priceText(price) }} />;
        }}
      </Loaded>
      <PriceButton skill={skill} peer={peer}>
        Its own price…
      </PriceButton>
    </div>
  );
}

export function CellDialog({ id, skill }: { id: string; skill: string }): VNode {
  const query = useQuery((signal) => control("trust/show", { peer: id }, signal));
  return (
    <Loaded query={query}>
      {(peer) => {
        const access = peer.access.find((each) => each.skill === skill);
        if (access === undefined) return <Problem>This skill is no longer served.</Problem>;
        return (
          <>
            <Facts
              of={{
                Access: access.open ? <Badge tone="good">open</Badge> : <Badge>closed</Badge>,
                Why: peer.blocked ? "the peer is blocked" : <Text of={why(access)} />,
                Until: access.open && (ending(access) || "no end"),
                Grant: access.grants.length > 0 && <Text of={grantTexts(access).join("\n")} />,
                Denial: access.denied && "denied to this peer",
                "Peer's tier": peer.tier,
              }}
            />
            <Price skill={skill} peer={peer} />
            <Changes peer={peer} access={access} />
          </>
        );
      }}
    </Loaded>
  );
}
