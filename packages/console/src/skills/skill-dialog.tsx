import { formatShare } from "@skapi/client/words/quotable";
import {
  allowedWords,
  helpSentences,
  NOT_JUDGED,
  readinessSentences,
  stateWords,
  verdictOf,
} from "@skapi/client/words/readiness";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { PriceButton } from "../money/price-form.tsx";
import { ChangeForm } from "../ui/change.tsx";
import { Command, Facts, ProblemNote, Text } from "../ui/parts.tsx";
import { Snapshot } from "../ui/snapshot.tsx";
import { ApprovalButton } from "./approval.tsx";
import { WithheldButton } from "./withheld.tsx";

function Details({ skill }: { skill: SkillStatus }): VNode {
  const { name, state, hidden, kind, problem, edit, warnings, readiness } = skill;
  const notices = [
    ...(problem === null ? [] : [problem]),
    ...(edit === null ? [] : [edit.note]),
    ...readinessSentences(readiness),
    ...warnings,
  ];
  // A copy that waits for approval has the name of the skill that is served.
  const reference = state === "served" ? name : (skill.path ?? name);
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
      {helpSentences(readiness).map((text) => (
        <p key={text}>
          <Text of={text} />
        </p>
      ))}
      {readiness.helps.length > 0 && readiness.helpsCommand !== null && (
        <p>
          To allow that too, run{" "}
          <Command>
            <Text of={readiness.helpsCommand} />
          </Command>
        </p>
      )}
      {readiness.unjudged && (
        <p>
          {NOT_JUDGED} To ask your model, run <Command>skapi skill check</Command> with the path
          that you serve.
        </p>
      )}
      <Facts
        of={{
          State: stateWords(skill),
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
          {edit?.state === "unapproved" && (
            <ApprovalButton skill={name} path={skill.path}>
              Review the edit…
            </ApprovalButton>
          )}
          {state === "unapproved" ? (
            <ApprovalButton skill={name} path={skill.path}>
              Review its authority…
            </ApprovalButton>
          ) : (
            <WithheldButton skill={name} />
          )}
          {state === "served" && (
            <PriceButton skill={name} peer={null}>
              Price…
            </PriceButton>
          )}
        </div>
      )}
      {state !== "broken" && (
        <ChangeForm
          route="skills/hide"
          label={hidden ? "Expose" : "Hide"}
          hint={
            hidden
              ? `Opens it to every client from ${skill.minTier} up.`
              : "Only clients with a grant will see it. To the rest it does not exist."
          }
          request={() => ({ skill: reference, hidden: !hidden })}
          done={() => `${name} is ${hidden ? "exposed" : "hidden"}.`}
        />
      )}
    </>
  );
}

export function SkillDialog({ name, path }: Pick<SkillStatus, "name" | "path">): VNode {
  return (
    <Snapshot load={() => control("status", {})}>
      {({ skills }) => {
        const skill = skills.find((each) => each.name === name && each.path === path);
        return skill ? (
          <Details skill={skill} />
        ) : (
          <ProblemNote>This skill is no longer served.</ProblemNote>
        );
      }}
    </Snapshot>
  );
}
