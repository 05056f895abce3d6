import { endingSentence } from "@skapi/client/words/access";
import type { Status } from "@skapi/protocol/control/records";
import type { VNode } from "preact";
import { DialogButton } from "../ui/dialog.tsx";
import { Section, Text } from "../ui/parts.tsx";
import { useMore } from "../ui/table.tsx";
import { PeerDialog } from "./peer-dialog.tsx";

export function EndingList({ status }: { status: Status }): VNode | null {
  const [endings, more] = useMore(status.ending, 3);
  if (endings.length === 0) return null;
  return (
    <Section title="Access that ends soon">
      <ul class="stack">
        {endings.map((ending) => (
          <li
            key={[ending.peer.id, ending.invite, ending.skills].join()}
            class="notice warn row spread ending"
          >
            <Text of={endingSentence(ending)} />
            <DialogButton title={ending.peer.name} body={<PeerDialog id={ending.peer.id} />}>
              Open…
            </DialogButton>
          </li>
        ))}
      </ul>
      {more}
    </Section>
  );
}
