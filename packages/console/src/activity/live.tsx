import { SECOND } from "@skapi/protocol/units";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { Loaded, Section, Text, When } from "../ui/parts.tsx";
import { useMore } from "../ui/table.tsx";
import { Trace } from "../ui/trace.tsx";

export function Live(): VNode {
  const query = useQuery((signal) => control("calls/live", {}, signal), "", SECOND);
  const [calls, more] = useMore(query.data?.calls ?? [], 9);
  return (
    <Section title="Running now">
      <Loaded query={query}>
        {() =>
          calls.length === 0 ? (
            <p class="muted">No call is running. One that takes a while shows here as it works.</p>
          ) : (
            <ul class="cards">
              {calls.map(({ id, peer, skill, startedAt, progress, trace }) => (
                <li key={`${peer.id}/${id}`} class="panel card">
                  <div class="row spread">
                    <h3>
                      <Text of={skill} /> for <Text of={peer.name} />
                    </h3>
                    <span class="muted">
                      began <When time={startedAt} />
                    </span>
                  </div>
                  {progress !== null && <progress aria-label="Progress" value={progress} />}
                  <Trace effects={trace} />
                  {trace.length === 0 && <p class="muted">No effects yet.</p>}
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      {more}
    </Section>
  );
}
