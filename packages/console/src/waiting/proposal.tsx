import type { ChangeRequest } from "@skapi/protocol/control/changes";
import type { OkrInfo } from "@skapi/protocol/control/trust";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { control } from "../control.ts";
import { OkrSnapshot } from "../engagements/okrs.tsx";
import { Action } from "../ui/action.tsx";
import { ChangeForm } from "../ui/change.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { DurationField, durationIn } from "../ui/fields.tsx";
import { Warning } from "../ui/parts.tsx";

function Accept({ okr: { name, deadline, revision } }: { okr: OkrInfo }): VNode {
  const [overdue] = useState(deadline !== null && Date.parse(deadline) <= Date.now());
  function request(form: FormData): ChangeRequest<"okr/accept"> {
    const ms = durationIn(form, "for");
    if (overdue && ms === undefined) throw new Error("Say how long it lasts.");
    const end = ms === undefined ? undefined : new Date(Date.now() + ms).toISOString();
    return { name, deadline: end, seen: revision };
  }
  return (
    <ChangeForm
      route="okr/accept"
      look="primary"
      label="Accept"
      hint="It raises no tier. When it ends, a client above KNOWN falls one."
      request={request}
      done={() => `Opened the OKR ${name}.`}
    >
      {overdue && <Warning>The proposed deadline has passed. To accept, give a new one.</Warning>}
      <div class="fields">
        <DurationField label="Lasts" name="for" blank={overdue ? "7d" : "As proposed"} />
      </div>
    </ChangeForm>
  );
}

/** Its proposer chose the name, so only the time says which proposal this is. */
export function Proposal({ name, time }: { name: string; time: string }): VNode {
  async function decline(): Promise<string> {
    const { okrs } = await control("okr/list", {});
    const shown = okrs.find((okr) => okr.name === name && okr.createdAt === time);
    await control("okr/decline", { name, seen: shown?.revision ?? "" });
    return `Declined the OKR ${name}.`;
  }
  const review = (
    <OkrSnapshot name={name} createdAt={time} state="proposed">
      {(okr) => <Accept okr={okr} />}
    </OkrSnapshot>
  );
  return (
    <>
      <DialogButton primary title={`Proposed OKR ${name}`} body={review}>
        Review…
      </DialogButton>
      <Action label="Decline" run={decline} />
    </>
  );
}
