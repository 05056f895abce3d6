import { givesText, invitationLines, type NewInvite } from "@skapi/client/words/invitation";
import type { ChangeRequest } from "@skapi/protocol/control/changes";
import type { Status } from "@skapi/protocol/control/records";
import type { PeerDetail } from "@skapi/protocol/control/trust";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useStatus } from "../status.ts";
import { Action } from "../ui/action.tsx";
import { ChangeForm } from "../ui/change.tsx";
import { DialogButton, useDialogs } from "../ui/dialog.tsx";
import {
  CallsField,
  callsIn,
  countIn,
  durationIn,
  Label,
  TermField,
  termIn,
  TextField,
  textIn,
} from "../ui/fields.tsx";
import { Facts, Text, Warnings } from "../ui/parts.tsx";
import { Select } from "../ui/select.tsx";

const GIFTS = { skills: "Only the skills that I tick", tier: "The tier KNOWN" };

function Invitation({ made }: { made: NewInvite }): VNode {
  const text = invitationLines(made, made.owner).join("\n");
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<undefined> {
    await navigator.clipboard.writeText(text);
    setCopied(true);
  }
  return (
    <>
      <Warnings of={made.warnings} />
      <Facts of={{ "It gives": <Text of={givesText(made)} /> }} />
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

function useInvitation(): (made: NewInvite) => undefined {
  const { open } = useDialogs();
  return (made) => {
    open("Send this invitation", <Invitation made={made} />);
  };
}

/** Offers a choice, if the home has one. */
function NetworkField({ networks }: Pick<Status, "networks">): VNode | null {
  if (networks.length < 2) return null;
  const names = networks.map(({ network }) => network);
  return (
    <Label label="Network">
      <Select name="network" none="One that others can reach" options={names} />
    </Label>
  );
}

/** No skill that is ticked never stands for all of them: the tier is a choice of its own. */
function giftIn(form: FormData): { skills?: string[]; calls?: number | undefined } {
  if (form.get("gives") === "tier") return {};
  const skills = form.getAll("skill") as string[];
  if (skills.length === 0)
    throw new Error("Tick the skills that it opens, or choose the tier KNOWN.");
  return { skills, calls: callsIn(form, "calls") };
}

function requestIn(form: FormData): ChangeRequest<"invites/create"> {
  return {
    name: textIn(form, "name"),
    ...giftIn(form),
    accessMs: termIn(form, "access"),
    expiresMs: durationIn(form, "expires"),
    uses: countIn(form, "uses"),
    team: form.has("team"),
    network: textIn(form, "network"),
  };
}

function InviteForm(): VNode {
  // As they were when the form opened.
  const [{ skills, networks }] = useState(useStatus());
  const [team, setTeam] = useState(false);
  const [gives, setGives] = useState<keyof typeof GIFTS>("skills");
  return (
    <ChangeForm
      route="invites/create"
      look="primary"
      label="Make invite"
      request={requestIn}
      done={useInvitation()}
    >
      <div class="fields">
        <TextField
          label="Name for the client"
          name="name"
          blank={team ? "team-…" : "Its own suggestion"}
        />
        <TermField label="Access lasts" name="access" />
        <NetworkField networks={networks} />
      </div>
      <fieldset class="row">
        <legend>It gives</legend>
        {(["tier", "skills"] as const).map((gift) => (
          <label key={gift}>
            <input
              type="radio"
              name="gives"
              value={gift}
              checked={gives === gift}
              onChange={() => setGives(gift)}
            />{" "}
            {GIFTS[gift]}
          </label>
        ))}
      </fieldset>
      <fieldset class="stack" hidden={gives !== "skills"} aria-label="Skills">
        <div class="choices">
          {skills
            .filter(({ state }) => state === "served")
            .map(({ name }) => (
              <label key={name}>
                <input type="checkbox" name="skill" value={name} /> {name}
              </label>
            ))}
        </div>
        <CallsField label="Calls to each ticked skill" name="calls" />
      </fieldset>
      <div class="fields">
        <TextField
          label="Can be redeemed for"
          name="expires"
          blank={team ? "7d, or a longer access" : "7d"}
        />
        <TextField label="Uses" name="uses" blank={team ? "Any number" : "1"} />
      </div>
      <label>
        <input
          type="checkbox"
          name="team"
          onChange={(event) => setTeam(event.currentTarget.checked)}
        />{" "}
        A team: all who redeem it count as one client
      </label>
    </ChangeForm>
  );
}

export function NewSecret({ team }: { team: PeerDetail }): VNode {
  return (
    <ChangeForm
      route="invites/create"
      label="Make a new secret"
      hint="Another invite to the same team, with the same access, prices and bill."
      request={() => ({ name: team.name, team: true, seen: team.revision })}
      done={useInvitation()}
    />
  );
}

export function InviteButton({ label = "Invite…" }: { label?: string }): VNode {
  return (
    <DialogButton primary title="Invite a client" body={<InviteForm />}>
      {label}
    </DialogButton>
  );
}
