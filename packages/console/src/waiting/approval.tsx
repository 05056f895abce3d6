import { approvalSentences, permissionsOf } from "@skapi/client/words/authority";
import type { Approval } from "@skapi/protocol/control/skills";
import { errorInfo } from "@skapi/protocol/errors";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { control } from "../control.ts";
import type { Query } from "../query.ts";
import { Action } from "../ui/action.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Badge, Facts, Loaded, type Parent, Text, Warning } from "../ui/parts.tsx";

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
  const [query, setQuery] = useState<Query<Approval>>({});
  const [round, setRound] = useState(0);
  const [refused, setRefused] = useState(false);
  // Never refreshed unasked: the digest that is approved must be the one that was read.
  useEffect(() => {
    control("skills/approval", { skill }).then(
      (data) => setQuery({ data }),
      (error: unknown) => setQuery({ error: errorInfo(error) }),
    );
  }, [skill, round]);

  function reviewAgain(): void {
    setQuery({});
    setRefused(false);
    setRound(round + 1);
  }

  return (
    <Loaded query={query}>
      {(approval) => (
        <>
          {approvalSentences(approval).map((sentence) => (
            <Warning key={sentence}>
              <Text of={sentence} />
            </Warning>
          ))}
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
            hint="Any later change to its folder needs approval again."
            run={async () => {
              await control("skills/approve", { skill, digest: approval.digest }).catch(
                (error: unknown) => {
                  if (errorInfo(error).code !== "CONFLICT") throw error;
                  setRefused(true);
                  throw new Error(
                    `${approval.skill} has changed since it was shown, so nothing was approved.`,
                  );
                },
              );
              return `Approved ${approval.skill}.`;
            }}
          />
          {refused && (
            <div>
              <button type="button" onClick={reviewAgain}>
                Review what it is now
              </button>
            </div>
          )}
        </>
      )}
    </Loaded>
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
