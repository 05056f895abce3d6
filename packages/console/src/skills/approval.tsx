import { approvalSentences, permissionsOf } from "@skapi/client/words/authority";
import type { Approval } from "@skapi/protocol/control/skills";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { Action } from "../ui/action.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Badge, Facts, type Parent, Text, Warnings } from "../ui/parts.tsx";
import { Snapshot } from "../ui/snapshot.tsx";

function Permissions({ authority, previous }: Approval): VNode {
  const now = permissionsOf(authority);
  const before = previous === null ? [] : permissionsOf(previous);
  if (now.length + before.length === 0)
    return <p>It asks for nothing beyond its own folder and your model.</p>;
  return (
    <>
      <p>Beyond its own folder and your model, this skill could:</p>
      <ul class="trace" aria-label="Authority">
        {[...new Set([...now, ...before])].map((text) => (
          <li key={text}>
            <Badge tone={before.includes(text) ? "plain" : "warn"}>
              {before.includes(text) ? (now.includes(text) ? "kept" : "gone") : "new"}
            </Badge>
            <code class="prose">
              <Text of={text} />
            </code>
          </li>
        ))}
      </ul>
    </>
  );
}

function listed(names: string[]): VNode | false {
  return names.length > 0 && <Text of={names.join(", ")} />;
}

function ApprovalReview({ reference: skill }: { reference: string }): VNode {
  return (
    <Snapshot load={() => control("skills/approval", { skill })}>
      {(approval) => (
        <>
          <Warnings of={approvalSentences(approval)} />
          <Permissions {...approval} />
          <Facts
            of={{
              "New files": listed(approval.files.added),
              "Changed files": listed(approval.files.changed),
              "Removed files": listed(approval.files.removed),
              Digest: <code>{approval.digest}</code>,
            }}
          />
          <Action
            look="primary"
            label="Approve"
            hint="This version is served until you approve another."
            run={async () => {
              const { digest, audience } = approval;
              await control("skills/approve", { skill, digest, seen: audience.revision });
              return `Approved ${approval.skill}.`;
            }}
          />
        </>
      )}
    </Snapshot>
  );
}

/** Two folders may claim one name, so the path says which of them is meant. */
export function ApprovalButton(props: Parent & { skill: string; path: string | null }): VNode {
  const review = <ApprovalReview reference={props.path ?? props.skill} />;
  return (
    <DialogButton primary title={`Approve ${props.skill}`} body={review}>
      {props.children}
    </DialogButton>
  );
}
