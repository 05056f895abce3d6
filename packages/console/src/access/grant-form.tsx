import { entryLimits, sourceText } from "@skapi/client/words/access";
import type { AccessEntry } from "@skapi/protocol/control/access";
import type { ChangeRequest } from "@skapi/protocol/control/changes";
import type { PeerDetail, SkillAccess } from "@skapi/protocol/control/trust";
import type { VNode } from "preact";
import { ChangeForm } from "../ui/change.tsx";
import {
  CallsField,
  callsIn,
  countIn,
  DurationField,
  durationIn,
  OkrField,
  TermField,
  termIn,
  TextField,
  textIn,
} from "../ui/fields.tsx";
import { Text } from "../ui/parts.tsx";
import { seenPeer, type Shown } from "../ui/access-acts.tsx";

type Request = ChangeRequest<"trust/grant">;

/** It only adds. Each grant that the peer has is changed or taken back by itself. */
export function GrantForm({ peer, okrs, access }: Shown & { access: SkillAccess }): VNode {
  const { skill, grants, denied, byTier } = access;
  function request(form: FormData): Request {
    const okr = textIn(form, "okr");
    const limits = { forMs: termIn(form, "until", okr), calls: callsIn(form, "calls"), okr };
    return { ...seenPeer(peer), skill, ...limits, replaces: [] };
  }
  const label = grants.length > 0 ? "Add a grant" : "Grant";
  return (
    <ChangeForm
      route="trust/grant"
      look="primary"
      label={denied ? `${label}, and lift the denial` : label}
      hint={byTier ? "Its tier is enough for this skill, so a grant limits nothing." : ""}
      request={request}
      done={() => `Granted ${skill} to ${peer.name}.`}
    >
      <div class="fields">
        <TermField label="Lasts" name="until" />
        <CallsField label="Calls" name="calls" />
        <OkrField okrs={okrs} />
      </div>
    </ChangeForm>
  );
}

export function HeldGrant({ peer, grant }: { peer: PeerDetail; grant: AccessEntry }): VNode {
  const target = { ...seenPeer(peer), skill: grant.skill ?? "" };
  function request(form: FormData): Request {
    const [forMs, calls] = [durationIn(form, "until"), countIn(form, "calls")];
    if ((forMs ?? calls) === undefined)
      throw new Error("Give a new end, or a new number of calls.");
    // The daemon has the exact end and the latest count.
    const keep = (["until", "calls"] as const).filter((name) => textIn(form, name) === undefined);
    return { ...target, forMs, calls, keep, okr: grant.okr ?? undefined, replaces: [grant.id] };
  }
  return (
    <details class="grant">
      <summary>
        <Text of={`A grant from ${sourceText(grant)}: ${entryLimits(grant)}`} />
      </summary>
      <ChangeForm
        route="trust/grant"
        label="Change this grant"
        request={request}
        done={() => `Changed a grant of ${peer.name}.`}
      >
        <div class="fields">
          <DurationField label="New end" name="until" blank="As it is" />
          <TextField label="New number of calls" name="calls" blank="As it is" />
        </div>
      </ChangeForm>
      <ChangeForm
        route="trust/revoke"
        label="Take this grant back"
        request={() => ({ ...target, grant: grant.id })}
        done={() => `Took back a grant of ${peer.name}.`}
      />
    </details>
  );
}
