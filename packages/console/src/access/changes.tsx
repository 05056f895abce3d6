import { openSkills } from "@skapi/client/words/access";
import type { PeerName } from "@skapi/protocol/control/shapes";
import type { Okr, PeerDetail } from "@skapi/protocol/control/trust";
import { atLeast, type Tier, tierBelow, TIERS } from "@skapi/protocol/tier";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { Action } from "../ui/action.tsx";
import { DurationField, durationIn, Field, OkrField, textIn } from "../ui/fields.tsx";

/** The daemon refuses an act on a peer whose access is no longer as it was shown. */
export function seenPeer({ id, revision }: PeerDetail): { peer: string; seen: string } {
  return { peer: id, seen: revision };
}

function outcome(peer: PeerDetail): string {
  return `${peer.name} is ${peer.tier}. ${openSkills(peer)}`;
}

const NEW_TERM = "a new term";
const NO_END = "with no end";

export function Promote({ peer, asked }: { peer: PeerDetail; asked?: Tier | null }): VNode | null {
  async function run(form: FormData): Promise<string> {
    const [choice, forMs, okr] = [textIn(form, "to"), durationIn(form, "for"), textIn(form, "okr")];
    if (choice === NEW_TERM && forMs === undefined)
      throw new Error("Say how long the new term lasts.");
    if (choice === NO_END && forMs !== undefined)
      throw new Error("With no end, leave Lasts blank.");
    const to = TIERS.find((tier) => tier === choice) ?? peer.tier;
    return outcome(await control("trust/promote", { ...seenPeer(peer), to, forMs, okr }));
  }
  // One step up is the default, whatever the peer asks for.
  const higher = TIERS.filter((tier) => !atLeast(peer.tier, tier));
  if (higher.length === 0 && peer.until === null) return null;
  return (
    <Action look="primary" label="Promote" run={run}>
      <div class="fields">
        <Field label="Tier">
          <select name="to">
            {higher.map((tier) => (
              <option key={tier} value={tier}>
                {tier === asked ? `${tier} (asked for)` : tier}
              </option>
            ))}
            {peer.until !== null &&
              [NEW_TERM, NO_END].map((how) => (
                <option key={how} value={how}>{`${peer.tier} (${how})`}</option>
              ))}
          </select>
        </Field>
        <DurationField label="Lasts" name="for" blank="No end" />
        <OkrField />
      </div>
    </Action>
  );
}

export function Demote({ peer }: { peer: PeerDetail }): VNode {
  const to = tierBelow(peer.tier);
  return (
    <Action
      label={`Demote to ${to}`}
      hint="Its grants stay."
      run={async () => outcome(await control("trust/demote", { ...seenPeer(peer), to }))}
    />
  );
}

export function Block({ peer, blocked }: { peer: PeerName; blocked: boolean }): VNode | null {
  // It stands for everyone who is not a peer yet, and so for whoever holds an invite.
  if (peer.id === "strangers" && !blocked) return null;
  const team = peer.id.startsWith("team:");
  async function run(): Promise<string> {
    await control("peers/block", { peer: peer.id, blocked: !blocked });
    return `${blocked ? "Unblocked" : "Blocked"} ${peer.name}.`;
  }
  return blocked ? (
    <Action label="Unblock peer" hint="It gets back its tier and grants." run={run} />
  ) : (
    <Action
      look="danger"
      label={team ? "Block the whole team" : "Block peer"}
      hint={`All ${team ? "its members'" : "its"} messages are dropped.`}
      run={run}
    />
  );
}

export function Release({ skill, peer }: { skill: string; peer: PeerName | null }): VNode {
  const whom = peer?.name ?? "every peer";
  return (
    <Action
      look="primary"
      label="Release"
      hint={`Lifts any quarantine and clears the leak guard's count, for ${whom}.`}
      run={async () => {
        await control("skills/release", { skill, peer: peer?.id });
        return `Released ${skill} for ${whom}.`;
      }}
    />
  );
}

/** Finishes an OKR, or one peer's part in its own. */
export function FinishOkr({ of }: { of: Okr | PeerDetail }): VNode {
  const whole = "keyResults" in of;
  const target = whole
    ? ({ kind: "okr", target: of.name } as const)
    : ({ kind: "peer", target: of.id } as const);
  return (
    <Action
      label={whole ? "Finish OKR" : "Finish its OKR"}
      hint="A peer above KNOWN falls one tier, and the grants given for the OKR end."
      run={async () => {
        const { peers } = await control("trust/okr-done", { ...target, seen: of.revision });
        return ["Finished.", ...peers.map(outcome)].join("\n");
      }}
    />
  );
}
