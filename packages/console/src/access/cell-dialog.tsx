import { ending, openSkills, why } from "@skapi/client/words/access";
import type { PeerDetail, SkillAccess } from "@skapi/protocol/control/trust";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { Action } from "../ui/action.tsx";
import { CountField, countIn, DurationField, durationIn, OkrField, textIn } from "../ui/fields.tsx";
import { Badge, Facts, Loaded, Problem } from "../ui/parts.tsx";
import { Block, Release } from "./changes.tsx";

function Changes({ peer, access }: { peer: PeerDetail; access: SkillAccess }): VNode {
  const target = { peer: peer.id, skill: access.skill };
  if (peer.blocked) return <Block peer={peer} blocked />;
  if (access.why === "quarantined") return <Release skill={access.skill} peer={peer} />;

  const granted = peer.grants.includes(access.skill);
  const grant = async (form: FormData): Promise<string> => {
    const terms = { forMs: durationIn(form, "for"), calls: countIn(form, "calls") };
    return openSkills(
      await control("trust/grant", { ...target, ...terms, okr: textIn(form, "okr") }),
    );
  };
  const revoke = async (): Promise<string> => openSkills(await control("trust/revoke", target));
  const deny = async (): Promise<string> => openSkills(await control("trust/deny", target));
  const adds = "A grant only adds: it limits nothing that the peer's tier opens.";
  return (
    <>
      <Action look="primary" label={granted ? "Replace grant" : "Grant"} hint={adds} run={grant}>
        <div class="fields">
          <DurationField label="Lasts" name="for" blank="No end" />
          <CountField label="Calls" name="calls" blank="No limit" />
          <OkrField />
        </div>
      </Action>
      {granted && <Action label="Revoke grant" hint="Its tier decides again." run={revoke} />}
      {access.why === "denied" ? (
        <Action label="Lift denial" hint="Its tier decides again." run={revoke} />
      ) : (
        <Action look="danger" label="Deny" hint="Closed, whatever its tier." run={deny} />
      )}
    </>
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
                Why: peer.blocked ? "the peer is blocked" : why(access),
                Until: access.open && (ending(access) || "no end"),
                "Peer's tier": peer.tier,
              }}
            />
            <Changes peer={peer} access={access} />
          </>
        );
      }}
    </Loaded>
  );
}
