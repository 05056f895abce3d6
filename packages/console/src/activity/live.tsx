import { count } from "@skapi/client/words/format";
import type { LiveCall, PausedJob, QueuedCall } from "@skapi/protocol/control/records";
import { SECOND } from "@skapi/protocol/units";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { Badge, Command, WhenLoaded, Section, Text, When } from "../ui/parts.tsx";
import { Table, useMore } from "../ui/table.tsx";
import { Trace } from "../ui/trace.tsx";
import { HeldButton } from "./held.tsx";
import { StepsButton } from "./steps.tsx";

const PAUSES: Record<PausedJob["state"], [badge: string, waitsFor: string]> = {
  hold: ["Held", "It waits for you to release or discard its result."],
  question: ["Question", "It waits for its client's answer."],
  cut_off: ["Cut off", "It stopped before its end, and its client can resume it."],
  released: ["Released", "It waits for its client to collect the result."],
};

/** Of a running job's effects. */
const LATEST_EFFECTS = 5;

function RunningCall({ call }: { call: LiveCall }): VNode {
  const { peer, skill, startedAt, progress, steps, trace, journal, command } = call;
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
      {command !== null && (
        <p class="notice plain">
          It waits for its client's machine to run{" "}
          <Command>
            <Text of={command} />
          </Command>
        </p>
      )}
      <Trace effects={trace.slice(-LATEST_EFFECTS)} />
      {trace.length === 0 && <p class="muted">It has done nothing yet.</p>}
      {journal !== null && (
        <div class="row buttons">
          <StepsButton job={journal} skill={skill} client={peer.name} />
        </div>
      )}
    </li>
  );
}

function Paused({ peer, skill, state, since, pause, journal }: PausedJob): VNode {
  const [badge, waitsFor] = PAUSES[state];
  return (
    <li class="panel card">
      <div class="row spread">
        <Badge tone={state === "hold" ? "warn" : "plain"}>{badge}</Badge>
        <span class="muted">
          <When time={since} />
        </span>
      </div>
      <h3>
        <Text of={skill} /> for <Text of={peer.name} />
      </h3>
      <p class="muted">{waitsFor}</p>
      <div class="row buttons">
        {state === "hold" && <HeldButton id={pause} skill={skill} client={peer.name} />}
        {journal !== null && <StepsButton job={journal} skill={skill} client={peer.name} />}
      </div>
    </li>
  );
}

function PausedJobs({ jobs }: { jobs: PausedJob[] }): VNode | null {
  const [shown, more] = useMore(jobs, 8);
  if (jobs.length === 0) return null;
  return (
    <Section title="Paused">
      <ul class="cards">
        {shown.map((job) => (
          <Paused key={job.pause} {...job} />
        ))}
      </ul>
      {more}
    </Section>
  );
}

function Queue({ calls }: { calls: QueuedCall[] }): VNode {
  return (
    <>
      <h3>{count(calls.length, "queued job")}, waiting for a place or for files</h3>
      <Table
        label="Queued jobs"
        rows={calls}
        columns={{
          Client: ({ peer }) => <Text of={peer.name} />,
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
    <>
      <Section title="Running now">
        <WhenLoaded query={query}>
          {({ queued }) => (
            <>
              {calls.length === 0 ? (
                <p class="muted">
                  No job is running. One that takes a while shows here as it works.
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
      <PausedJobs jobs={query.data?.paused ?? []} />
    </>
  );
}
