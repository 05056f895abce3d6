import { invitationLines, type NewInvite } from "@skapi/client/words/invitation";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { control } from "../control.ts";
import { useStatus } from "../status.ts";
import { Action } from "../ui/action.tsx";
import { DialogButton, useDialogs } from "../ui/dialog.tsx";
import { countIn, DurationField, durationIn, Field, TextField, textIn } from "../ui/fields.tsx";
import { Text, Warning } from "../ui/parts.tsx";

function Invitation({ made }: { made: NewInvite & { warnings: string[] } }): VNode {
  const text = invitationLines(made, made.owner).join("\n");
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<undefined> {
    await navigator.clipboard.writeText(text);
    setCopied(true);
  }
  return (
    <>
      {made.warnings.map((warning) => (
        <Warning key={warning}>
          <Text of={warning} />
        </Warning>
      ))}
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

/** Offers a choice, if the home has one. */
function NetworkField(): VNode | null {
  const { networks } = useStatus();
  if (networks.length < 2) return null;
  return (
    <Field label="Network">
      <select name="network">
        <option value="">One that others can reach</option>
        {networks.map(({ network }) => (
          <option key={network}>{network}</option>
        ))}
      </select>
    </Field>
  );
}

function InviteForm(): VNode {
  const { skills } = useStatus();
  const [team, setTeam] = useState(false);
  const { open } = useDialogs();
  async function create(form: FormData): Promise<undefined> {
    const chosen = form.getAll("skill") as string[];
    const made = await control("invites/create", {
      name: textIn(form, "name"),
      skills: chosen.length > 0 ? chosen : undefined,
      accessMs: durationIn(form, "access"),
      calls: countIn(form, "calls"),
      expiresMs: durationIn(form, "expires"),
      uses: countIn(form, "uses"),
      team: form.has("team"),
      network: textIn(form, "network"),
    });
    open("Send this invitation", <Invitation made={made} />);
  }
  return (
    <Action look="primary" label="Make invite" run={create}>
      <div class="fields">
        <TextField
          label="Name for the peer"
          name="name"
          blank={team ? "team-…" : "Its own suggestion"}
        />
        <DurationField label="Access lasts" name="access" blank="No end" />
        <NetworkField />
      </div>
      <fieldset>
        <legend>Grant only these skills. With none ticked, the peer becomes KNOWN.</legend>
        <div class="choices">
          {skills
            .filter(({ state }) => state === "served")
            .map(({ name }) => (
              <label key={name}>
                <input type="checkbox" name="skill" value={name} /> {name}
              </label>
            ))}
        </div>
      </fieldset>
      <div class="fields">
        <TextField label="Calls to each ticked skill" name="calls" blank="No limit" />
        <TextField
          label="Can be redeemed for"
          name="expires"
          blank={team ? "7d, or until a longer access ends" : "7d"}
        />
        <TextField label="Uses" name="uses" blank={team ? "No limit" : "1"} />
      </div>
      <label>
        <input
          type="checkbox"
          name="team"
          onChange={(event) => setTeam(event.currentTarget.checked)}
        />{" "}
        A team: all who redeem it count as one peer
      </label>
    </Action>
  );
}

export function InviteButton(): VNode {
  return (
    <DialogButton primary title="Invite a peer" body={<InviteForm />}>
      Invite…
    </DialogButton>
  );
}
