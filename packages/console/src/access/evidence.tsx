import { formatTime } from "@skapi/client/words/format";
import type { Waiting } from "@skapi/protocol/control/records";
import type { PeerName } from "@skapi/protocol/control/shapes";
import type { VNode } from "preact";
import { useStatus } from "../status.ts";
import { Facts, Text } from "../ui/parts.tsx";
import { Trace } from "../ui/trace.tsx";

/** What the daemon holds against a skill now, which may be more than when the dialog opened. */
export function Evidence(props: {
  kind: Waiting["kind"];
  skill: string;
  peer: PeerName | null;
}): VNode {
  const item = useStatus().waiting.find(
    ({ kind, skill, peer }) =>
      kind === props.kind && skill === props.skill && peer?.id === props.peer?.id,
  );
  if (item === undefined) return <p class="muted">Nothing about this waits any more.</p>;
  return (
    <>
      <Facts
        of={{ Since: item.time && formatTime(item.time), Evidence: <Text of={item.evidence} /> }}
      />
      <Trace effects={item.trace} />
    </>
  );
}
