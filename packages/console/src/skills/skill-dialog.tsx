import type { SkillStatus } from "@skapi/protocol/control/skills";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { useStatus } from "../status.ts";
import { Action } from "../ui/action.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Facts, Problem, Text } from "../ui/parts.tsx";
import { ApprovalReview } from "../waiting/approval.tsx";

function Details({ skill }: { skill: SkillStatus }): VNode {
  const { name, state, hidden, kind, problem, warnings } = skill;
  async function toggle(): Promise<string> {
    await control("skills/hide", { skill: name, hidden: !hidden });
    return hidden ? `${name} is exposed.` : `${name} is hidden. Grants still open it.`;
  }
  return (
    <>
      {[...(problem === null ? [] : [problem]), ...warnings].map((text) => (
        <p key={text} class={`notice ${text === problem && state === "broken" ? "bad" : "warn"}`}>
          <Text of={text} />
        </p>
      ))}
      <Facts
        of={{
          State: hidden ? `${state}, hidden` : state,
          "Least tier": skill.minTier,
          Version: skill.version,
          Kind: kind && (skill.sandboxed ? kind : `${kind}, outside the sandbox`),
          Path: skill.path && <code>{skill.path}</code>,
        }}
      />
      {state === "unapproved" && (
        <div>
          <DialogButton primary title={`Approve ${name}`} body={<ApprovalReview skill={name} />}>
            Review its authority…
          </DialogButton>
        </div>
      )}
      {state !== "broken" && (
        <Action
          label={hidden ? "Expose" : "Hide"}
          hint={
            hidden
              ? `Opens it to every peer from ${skill.minTier} up.`
              : "Only peers with a grant will see it. To the rest it does not exist."
          }
          run={toggle}
        />
      )}
    </>
  );
}

export function SkillDialog({ name, path }: Pick<SkillStatus, "name" | "path">): VNode {
  const skill = useStatus().skills.find((each) => each.name === name && each.path === path);
  return skill ? <Details skill={skill} /> : <Problem>This skill is no longer served.</Problem>;
}
