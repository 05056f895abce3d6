import { invitationLines, type NewInvite } from "@skapi/client/words/invitation";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { control } from "../control.ts";
import { Action } from "../ui/action.tsx";
import { DialogButton, useDialogs } from "../ui/dialog.tsx";
import { CountField, countIn, DurationField, durationIn, Field, textIn } from "../ui/fields.tsx";

function Invitation({ made }: { made: NewInvite }): VNode {
  const text = invitationLines(made, made.owner).join("\n");
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<undefined> {
    await navigator.clipboard.writeText(text);
    setCopied(true);
  }
  return (
    <>
      {made.network === "local" && (
        <p class="notice warn">
          This agent is on the local network, so only this machine can use the invite.
        </p>
      )}
      <textarea readOnly rows={16} aria-label="Invitation" value={text} />
      <Action
        look="primary"
        label={copied ? "Copied" : "Copy"}
        hint="Paste it into a chat. It is not shown again."
        run={copy}
      />
    </>
  );
}

function InviteForm({ skills }: { skills: SkillStatus[] }): VNode {
  const { open } = useDialogs();
  async function create(form: FormData): Promise<undefined> {
    const chosen = form.getAll("skill") as string[];
    const made = await control("invites/create", {
      name: textIn(form, "name"),
      skills: chosen.length > 0 ? chosen : undefined,
      accessMs: durationIn(form, "access"),
      expiresMs: durationIn(form, "expires"),
      uses: countIn(form, "uses"),
      team: form.has("team"),
    });
    open("Send this invitation", <Invitation made={made} />);
  }
  return (
    <Action look="primary" label="Make invite" run={create}>
      <div class="fields">
        <Field label="Name for the peer">
          <input name="name" placeholder="Its own suggestion" autocomplete="off" />
        </Field>
        <DurationField label="Access lasts" name="access" blank="No end" />
      </div>
      <fieldset>
        <legend>Grant only these skills. With none ticked, the peer becomes KNOWN.</legend>
        <div class="choices">
          {skills
            .filter(({ state }) => state !== "broken")
            .map(({ name }) => (
              <label key={name}>
                <input type="checkbox" name="skill" value={name} /> {name}
              </label>
            ))}
        </div>
      </fieldset>
      <div class="fields">
        <DurationField label="Can be redeemed for" name="expires" blank="7 days" />
        <CountField label="Uses" name="uses" blank="1, or any for a team" />
      </div>
      <label>
        <input type="checkbox" name="team" /> A team: all who redeem it count as one peer
      </label>
    </Action>
  );
}

export function InviteButton({ skills }: { skills: SkillStatus[] }): VNode {
  return (
    <DialogButton primary title="Invite a peer" body={<InviteForm skills={skills} />}>
      Invite…
    </DialogButton>
  );
}
