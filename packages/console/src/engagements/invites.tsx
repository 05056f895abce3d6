import { formatTime } from "@skapi/client/words/format";
import { givesText } from "@skapi/client/words/invitation";
import type { InviteInfo } from "@skapi/protocol/control/invites";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { ChangeForm } from "../ui/change.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Badge, Empty, WhenLoaded, Section, Text, When } from "../ui/parts.tsx";
import { Table } from "../ui/table.tsx";
import { InviteButton } from "./invite-form.tsx";

function Revoke({ invite: { id, name, team, state } }: { invite: InviteInfo }): VNode | null {
  // A team's members keep their access after the invite has expired, until it is revoked.
  if (team ? state === "revoked" : state !== "open") return null;
  const confirm = (
    <ChangeForm
      route="invites/revoke"
      look="danger"
      label="Revoke"
      hint={team ? "The members that joined by it lose access." : ""}
      request={() => ({ invite: id })}
      done={() => "Revoked the invite."}
    />
  );
  return (
    <DialogButton title={`Revoke the invite ${id}, for ${name ?? "anyone"}`} body={confirm}>
      Revoke…
    </DialogButton>
  );
}

export function InvitesPage(): VNode {
  const query = useQuery((signal) => control("invites/list", {}, signal));
  return (
    <Section title="Invites" tools={<InviteButton />}>
      <WhenLoaded query={query}>
        {({ invites }) => (
          <Table
            label="Invites"
            empty={<Empty title="No invites">Choose Invite to let someone use your skills.</Empty>}
            rows={invites
              .toReversed()
              .toSorted((a, b) => Number(b.state === "open") - Number(a.state === "open"))}
            keyOf={({ id }) => id}
            columns={{
              For: ({ name, peer, team }) => (
                <Text of={(name ?? peer?.name ?? "anyone") + (team ? " (team)" : "")} />
              ),
              Id: ({ id }) => <code>{id}</code>,
              Made: ({ createdAt }) => <time>{formatTime(createdAt).slice(0, 16)}</time>,
              State: ({ state }) => (
                <Badge tone={state === "open" ? "good" : "plain"}>{state}</Badge>
              ),
              Gives: (invite) => <Text of={givesText(invite)} />,
              Used: ({ used, uses }) => (uses === null ? `${used}` : `${used} of ${uses}`),
              By: ({ usedBy }) => <Text of={usedBy.map(({ name }) => name).join(", ")} />,
              Expires: ({ state, expiresAt }) => state === "open" && <When time={expiresAt} />,
              Action: (invite) => <Revoke invite={invite} />,
            }}
          />
        )}
      </WhenLoaded>
    </Section>
  );
}
