import { count } from "@skapi/client/words/format";
import type { LiveCall, QueuedCall } from "@skapi/protocol/control/records";
import { SECOND } from "@skapi/protocol/units";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { WhenLoaded, Section, Text, When } from "../ui/parts.tsx";
import { Table, useMore } from "../ui/table.tsx";
import { Trace } from "../ui/trace.tsx";

function RunningCall({ call }: { call: LiveCall }): VNode {
  const { peer, skill, startedAt, progress, steps, trace } = call;
  return (
    <li class="panel card">
      <div class="row spread">
        <h3>
          <Text of={skill} /> for <Text of={peer.name} />
        </h3>
        <span class="muted">
          began <When time={startedAt} />
          {steps > 0 && `, ${count(steps, "step")}`}
        </span>
      </div>
      {progress !== null && <progress aria-label="Progress" value={progress} />}
      <Trace effects={trace} />
      {trace.length === 0 && <p class="muted">No effects yet.</p>}
    </li>
  );
}

function Queue({ calls }: { calls: QueuedCall[] }): VNode {
  return (
    <>
      <h3>{count(calls.length, "queued call")}, waiting for a place or for files</h3>
      <Table
        label="Queued calls"
        rows={calls}
        columns={{
          Peer: ({ peer }) => <Text of={peer.name} />,
          Skill: ({ skill }) => <Text of={skill} />,
          "Gives up": ({ deadline }) => <When time={deadline} />,
        }}
      />
    </>
  );
}

export function Live(): VNode {
  const query = useQuery((signal) => control("calls/live", {}, signal), "", SECOND);
  const [calls, more] = useMore(query.data?.calls ?? [], 9);
  return (
    <Section title="Running now">
      <WhenLoaded query={query}>
        {({ queued }) => (
          <>
            {calls.length === 0 ? (
              <p class="muted">
                No call is running. One that takes a while shows here as it works.
              </p>
            ) : (
              <ul class="cards">
                {calls.map((call) => (
                  <RunningCall key={`${call.peer.id}/${call.id}`} call={call} />
                ))}
              </ul>
            )}
            {more}
            {queued.length > 0 && <Queue calls={queued} />}
          </>
        )}
      </WhenLoaded>
    </Section>
  );
}
