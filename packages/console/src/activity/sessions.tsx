import type { Session } from "@skapi/protocol/control/sessions";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { Action } from "../ui/action.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { WhenLoaded, Section, Text, When } from "../ui/parts.tsx";
import { Table } from "../ui/table.tsx";

function End({ of: { session, peer, skill } }: { of: Session }): VNode {
  const confirm = (
    <Action
      look="danger"
      label="End session"
      hint="Its history is deleted, and a turn under way is cancelled. The client can open another."
      run={async () => {
        await control("sessions/end", { session });
        return `Ended the session of ${peer.name} with ${skill}.`;
      }}
    />
  );
  return (
    <DialogButton title={`End the session of ${peer.name} with ${skill}`} body={confirm}>
      End…
    </DialogButton>
  );
}

export function SessionsPage(): VNode {
  const query = useQuery(async (signal) => {
    const { sessions } = await control("sessions/list", {}, signal);
    // By their start, or each turn would move a row from under the pointer.
    return sessions
      .filter(({ role }) => role === "owner")
      .toSorted((a, b) => a.startedAt.localeCompare(b.startedAt));
  });
  return (
    <Section title="Sessions">
      <WhenLoaded query={query}>
        {(sessions) => (
          <Table
            label="Sessions"
            empty={<p class="muted">No client has a conversation open with one of your skills.</p>}
            rows={sessions}
            keyOf={({ session }) => session}
            columns={{
              Client: ({ peer }) => <Text of={peer.name} />,
              Skill: ({ skill }) => <Text of={skill} />,
              Turns: ({ turns }) => turns,
              Began: ({ startedAt }) => <When time={startedAt} />,
              "Last turn": ({ usedAt }) => <When time={usedAt} />,
              "Ends if idle": ({ endsAt }) => <When time={endsAt} />,
              Action: (session) => <End of={session} />,
            }}
          />
        )}
      </WhenLoaded>
    </Section>
  );
}
