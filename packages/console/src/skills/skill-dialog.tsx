import { formatShare } from "@skapi/client/words/quotable";
import { allowedWords, readinessSentences, verdictOf } from "@skapi/client/words/readiness";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { PriceButton } from "../money/price-form.tsx";
import { useStatus } from "../status.ts";
import { Action } from "../ui/action.tsx";
import { Command, Facts, Problem, Text } from "../ui/parts.tsx";
import { ApprovalButton } from "../waiting/approval.tsx";
import { WithheldButton } from "./withheld.tsx";

function Details({ skill }: { skill: SkillStatus }): VNode {
  const { name, state, hidden, kind, problem, warnings, readiness } = skill;
  const notices = [
    ...(problem === null ? [] : [problem]),
    ...readinessSentences(readiness),
    ...warnings,
  ];
  const isContested = useStatus().skills.filter((each) => each.name === name).length > 1;
  async function toggle(): Promise<string> {
    await control("skills/hide", { skill: name, hidden: !hidden });
    return hidden ? `${name} is exposed.` : `${name} is hidden. Grants still open it.`;
  }
  return (
    <>
      {notices.map((text) => (
        <p key={text} class={`notice ${text === problem && state === "broken" ? "bad" : "warn"}`}>
          <Text of={text} />
        </p>
      ))}
      {readiness.command !== null && (
        <p>
          To allow that, run{" "}
          <Command>
            <Text of={readiness.command} />
          </Command>
        </p>
      )}
      <Facts
        of={{
          State: hidden ? `${state}, hidden` : state,
          Readiness: verdictOf(readiness),
          Allowed: <Text of={allowedWords(skill.permissions).join(", ") || "nothing more"} />,
          Quotable: skill.quotable && formatShare(skill.quotable),
          "Least tier": skill.minTier,
          Version: skill.version,
          Kind: kind && (skill.sandboxed ? kind : `${kind}, outside the sandbox`),
          Path: skill.path && <code>{skill.path}</code>,
        }}
      />
      {state !== "broken" && (
        <div class="row">
          {state === "unapproved" ? (
            <ApprovalButton skill={name} path={isContested ? skill.path : null}>
              Review its authority…
            </ApprovalButton>
          ) : (
            <WithheldButton skill={name} />
          )}
          <PriceButton skill={name} peer={null}>
            Price…
          </PriceButton>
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
