import { openSkills } from "@skapi/client/words/access";
import type { PeerName } from "@skapi/protocol/control/shapes";
import type { PeerDetail } from "@skapi/protocol/control/trust";
import { atLeast, type Tier, tierBelow, TIERS } from "@skapi/protocol/tier";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { Action } from "../ui/action.tsx";
import { DurationField, durationIn, Field, OkrField, textIn } from "../ui/fields.tsx";

function outcome(peer: PeerDetail): string {
  return `${peer.name} is ${peer.tier}. ${openSkills(peer)}`;
}

export function Promote({ peer, asked }: { peer: PeerDetail; asked?: Tier | null }): VNode | null {
  async function run(form: FormData): Promise<string> {
    const [to, forMs, okr] = [textIn(form, "to"), durationIn(form, "for"), textIn(form, "okr")];
    return outcome(await control("trust/promote", { peer: peer.id, to: to as Tier, forMs, okr }));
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
            {peer.until !== null && <option value={peer.tier}>{peer.tier} (a new term)</option>}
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
      run={async () => outcome(await control("trust/demote", { peer: peer.id, to }))}
    />
  );
}

export function Block({ peer, blocked }: { peer: PeerName; blocked: boolean }): VNode {
  async function run(): Promise<string> {
    await control("peers/block", { peer: peer.id, blocked: !blocked });
    return `${blocked ? "Unblocked" : "Blocked"} ${peer.name}.`;
  }
  return blocked ? (
    <Action label="Unblock peer" hint="It gets back its tier and grants." run={run} />
  ) : (
    <Action look="danger" label="Block peer" hint="All its messages are dropped." run={run} />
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

/** `target` is an OKR's name, or a peer's id to end only that peer's part. */
export function FinishOkr({ target, label }: { target: string; label: string }): VNode {
  return (
    <Action
      label={label}
      hint="A peer above KNOWN falls one tier, and the grants given for the OKR end."
      run={async () => {
        const { peers } = await control("trust/okr-done", { target });
        return ["Finished.", ...peers.map(outcome)].join("\n");
      }}
    />
  );
}
