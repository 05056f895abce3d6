import { tierText } from "@skapi/client/words/access";
import type { PeerName } from "@skapi/protocol/control/shapes";
import type { OkrInfo, PeerDetail } from "@skapi/protocol/control/trust";
import { atLeast, type Tier, tierBelow, TIERS } from "@skapi/protocol/tier";
import type { ComponentChildren, VNode } from "preact";
import { control } from "../control.ts";
import { ChangeForm } from "./change.tsx";
import { Label, OkrField, TermField, termIn, textIn } from "./fields.tsx";
import { Select } from "./select.tsx";
import { Snapshot } from "./snapshot.tsx";

/** A peer, and the OKRs that it can be given something for. */
export interface Shown {
  peer: PeerDetail;
  okrs: string[];
}

async function readPeer(id: string): Promise<Shown> {
  const [peer, { okrs }] = await Promise.all([
    control("trust/show", { peer: id }),
    control("okr/list", {}),
  ]);
  return { peer, okrs: okrs.filter(({ state }) => state === "open").map(({ name }) => name) };
}

export function PeerSnapshot(props: {
  id: string;
  children: (shown: Shown) => ComponentChildren;
}): VNode {
  return <Snapshot load={() => readPeer(props.id)}>{props.children}</Snapshot>;
}

/** The daemon refuses an act on a peer whose access is no longer as it was shown. */
export function seenPeer({ id, revision }: PeerDetail): { peer: string; seen: string } {
  return { peer: id, seen: revision };
}

function outcome(peer: PeerDetail): string {
  return `${peer.name} is ${tierText(peer)}.`;
}

export function Promote({ peer, okrs, asked }: Shown & { asked?: Tier | null }): VNode | null {
  // One step up is the default, whatever the peer asks for.
  const higher = TIERS.filter((tier) => !atLeast(peer.tier, tier));
  const mayRenew = peer.tier !== "UNTRUSTED" && (peer.until !== null || okrs.length > 0);
  const tiers = mayRenew ? [...higher, peer.tier] : higher;
  if (tiers.length === 0 || peer.blocked) return null;
  function request(form: FormData): { peer: string; to: Tier } {
    const [to, okr] = [tiers.find((tier) => tier === textIn(form, "to")), textIn(form, "okr")];
    if (to === undefined) throw new Error("Choose a tier.");
    const span = { forMs: termIn(form, "for", okr), okr };
    return { ...seenPeer(peer), to, ...span };
  }
  const noteOn = (tier: Tier): string =>
    tier === peer.tier ? " (a new term)" : tier === asked ? " (asked for)" : "";
  return (
    <ChangeForm
      route="trust/promote"
      look="primary"
      label="Promote"
      request={request}
      done={outcome}
    >
      <div class="fields">
        <Label label="Tier">
          <Select name="to" options={tiers.map((tier) => [tier, tier + noteOn(tier)])} />
        </Label>
        <TermField label="Lasts" name="for" />
        <OkrField okrs={okrs} />
      </div>
    </ChangeForm>
  );
}

export function Demote({ peer }: { peer: PeerDetail }): VNode {
  const to = tierBelow(peer.tier);
  return (
    <ChangeForm
      route="trust/demote"
      label={`Demote to ${to}`}
      hint="Its grants stay."
      request={() => ({ ...seenPeer(peer), to })}
      done={outcome}
    />
  );
}

export function BlockPeer({ peer, blocked }: { peer: PeerName; blocked: boolean }): VNode | null {
  // It stands for everyone who is not a peer yet, and so for whoever holds an invite.
  if (peer.id === "strangers" && !blocked) return null;
  const whom = peer.id.startsWith("team:") ? "the whole team" : "client";
  return (
    <ChangeForm
      route="peers/block"
      look={blocked ? undefined : "danger"}
      label={`${blocked ? "Unblock" : "Block"} ${whom}`}
      hint={blocked ? "It gets back its tier and grants." : "All its messages are dropped."}
      request={() => ({ peer: peer.id, blocked: !blocked })}
      done={() => `${blocked ? "Unblocked" : "Blocked"} ${peer.name}.`}
    />
  );
}

export function Release({ skill, peer }: { skill: string; peer: PeerName | null }): VNode {
  const whom = peer?.name ?? "every client";
  return (
    <ChangeForm
      route="skills/release"
      look="primary"
      label="Release"
      hint={`Lifts any quarantine and clears the leak guard's count, for ${whom}.`}
      request={() => ({ skill, peer: peer?.id })}
      done={() => `Released ${skill} for ${whom}.`}
    />
  );
}

/** Finishes an OKR, or one peer's part in it. */
export function FinishOkr(props: { okr: OkrInfo } | { okr: string; peer: PeerDetail }): VNode {
  const request =
    "peer" in props
      ? { target: props.peer.id, okr: props.okr, seen: props.peer.revision }
      : ({ kind: "okr", target: props.okr.name, seen: props.okr.revision } as const);
  return (
    <ChangeForm
      route="trust/okr-done"
      label={"peer" in props ? `Finish its part in ${props.okr}` : "Finish OKR"}
      hint="What was given for it ends, and a client's other tiers may fall."
      request={() => request}
      done={({ peers }) => ["Finished.", ...peers.map(outcome)].join("\n")}
    />
  );
}
