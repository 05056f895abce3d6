import { openSkills } from "@skapi/client/words/access";
import { formatDuration } from "@skapi/client/words/format";
import type { PeerDetail, SkillAccess } from "@skapi/protocol/control/trust";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { Action } from "../ui/action.tsx";
import {
  countIn,
  DurationField,
  durationIn,
  isUntouched,
  OkrField,
  TextField,
  textIn,
} from "../ui/fields.tsx";
import { seenPeer } from "./changes.tsx";

/** What the grants come to together, as it would be typed. */
function asTyped({ grants }: SkillAccess): { until?: string; calls?: string } {
  if (grants.length === 0) return {};
  const end = Math.max(...grants.map(({ until }) => (until ? Date.parse(until) : Infinity)));
  const calls = grants.reduce((sum, { callsLeft }) => sum + (callsLeft ?? Infinity), 0);
  return {
    until: end === Infinity ? "" : formatDuration(Math.max(0, end - Date.now())),
    calls: calls === Infinity ? "" : String(calls),
  };
}

export function GrantForm({ peer, access }: { peer: PeerDetail; access: SkillAccess }): VNode {
  const { skill, grants, denied, byTier } = access;
  async function grant(form: FormData): Promise<string> {
    // The daemon has the exact end and the latest count, of which the form shows a rough copy.
    const keep = (["until", "calls"] as const).filter((name) => isUntouched(form, name));
    const forMs = keep.includes("until") ? undefined : durationIn(form, "until");
    const calls = keep.includes("calls") ? undefined : countIn(form, "calls");
    const terms = { forMs, calls, keep, okr: textIn(form, "okr") };
    return openSkills(await control("trust/grant", { ...seenPeer(peer), skill, ...terms }));
  }
  const initial = asTyped(access);
  const label = grants.length > 0 ? "Replace grant" : "Grant";
  return (
    <Action
      look="primary"
      label={denied ? `${label}, and lift the denial` : label}
      hint={byTier ? "Its tier is enough for this skill, so a grant limits nothing." : ""}
      run={grant}
    >
      <div class="fields" key={JSON.stringify(grants.map(({ until, okr }) => [until, okr]))}>
        <DurationField label="Lasts" name="until" blank="No end" initial={initial.until} />
        <TextField label="Calls" name="calls" blank="No limit" initial={initial.calls} />
        <OkrField initial={grants.length === 1 ? grants[0]?.okr : null} />
      </div>
    </Action>
  );
}
